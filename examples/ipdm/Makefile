# Builds the IPDM E/R as a program and as three FMUs, and the starter. `make OUT=FOLDER` builds elsewhere.
OUT = build
CFLAGS = -std=c11 -g -O2 -Wall -Wextra -Werror
# The standard fixes each function's parameters, and a small model needs few of them.
FMU_FLAGS = -shared -fPIC -flto -fvisibility=hidden -Wno-unused-parameter

CONTROL = control.c auto_test.c
ECU = $(CONTROL) ecu.c network.c trouble_code.c isotp.c uds.c
HEADERS = $(wildcard *.h fmu/*.h)

# Where in an FMU an importer looks for this machine's library.
CPU := $(subst arm64,aarch64,$(shell uname -m))
ifeq ($(shell uname -s),Darwin)
FMI2_LIBRARY = binaries/darwin64/ipdm.dylib
FMI3_LIBRARY = binaries/$(CPU)-darwin/ipdm.dylib
else
FMI2_LIBRARY = binaries/linux64/ipdm.so
FMI3_LIBRARY = binaries/$(CPU)-linux/ipdm.so
endif

PRODUCTS = $(addprefix $(OUT)/,ipdm starter ipdm.fmu ipdm-ports.fmu ipdm-ports-fmi2.fmu)

.PHONY: all clean
all: $(PRODUCTS)

$(OUT)/ipdm: program.c $(ECU) $(HEADERS) | $(OUT)
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^)

$(OUT)/starter: starter.c | $(OUT)
	$(CC) $(CFLAGS) -o $@ $<

# An FMU is a zip of a folder. This fills the folder with the rule's first prerequisite, which is the model
# description, and with a library at the path given.
define stage
	mkdir -p $@.files/$(dir $1)
	cp $< $@.files/modelDescription.xml
	$(CC) $(CFLAGS) $(FMU_FLAGS) -o $@.files/$1 $(filter %.c,$^)
endef
ZIP = python3 -m zipfile -c $@ $@.files/* && rm -r $@.files

$(OUT)/ipdm.fmu: FMU_FLAGS += -DHAS_TERMINALS
$(OUT)/ipdm.fmu: fmu/bus.xml fmu/bus-terminals.xml fmu/bus-manifest.xml fmu/bus.c fmu/fmi3.c $(ECU) $(HEADERS)
	$(call stage,$(FMI3_LIBRARY))
	mkdir -p $@.files/terminalsAndIcons $@.files/extra/org.fmi-standard.fmi-ls-bus
	cp fmu/bus-terminals.xml $@.files/terminalsAndIcons/terminalsAndIcons.xml
	cp fmu/bus-manifest.xml $@.files/extra/org.fmi-standard.fmi-ls-bus/fmi-ls-manifest.xml
	$(ZIP)

$(OUT)/ipdm-ports.fmu: fmu/ports-fmi3.xml fmu/ports.c fmu/fmi3.c $(CONTROL) $(HEADERS)
	$(call stage,$(FMI3_LIBRARY))
	$(ZIP)

$(OUT)/ipdm-ports-fmi2.fmu: fmu/ports-fmi2.xml fmu/ports.c fmu/fmi2.c $(CONTROL) $(HEADERS)
	$(call stage,$(FMI2_LIBRARY))
	$(ZIP)

$(OUT):
	mkdir -p $@

clean:
	rm -f $(PRODUCTS)

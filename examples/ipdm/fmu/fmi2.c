// FMI 2.0 co-simulation round a model. The types are plain C's equivalents of the standard's.
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum { CO_SIMULATION = 1 };

// What the importer offers. The model uses the C library's memory.
struct callbacks {
    void (*log)(void *environment, const char *name, fmi_status status, const char *category,
                const char *format, ...);
    void *(*allocate)(size_t count, size_t bytes);
    void (*release)(void *memory);
    void (*step_finished)(void *environment, fmi_status status);
    void *environment;
};

EXPORT const char *fmi2GetVersion(void) { return "2.0"; }
EXPORT const char *fmi2GetTypesPlatform(void) { return "default"; }

EXPORT struct model *fmi2Instantiate(const char *name, int kind, const char *guid, const char *resources,
                                     const struct callbacks *importer, int is_visible, int is_logging) {
    if (kind == CO_SIMULATION && guid && strcmp(guid, MODEL_TOKEN) == 0) return calloc(1, MODEL_BYTES);
    if (importer && importer->log) {
        importer->log(importer->environment, name, FMI_ERROR, "logStatusError",
                      "This library is for co-simulation, with the GUID %s.", MODEL_TOKEN);
    }
    return NULL;
}

EXPORT void fmi2FreeInstance(struct model *model) { free(model); }

EXPORT fmi_status fmi2Reset(struct model *model) {
    memset(model, 0, MODEL_BYTES);
    return FMI_OK;
}

EXPORT fmi_status fmi2DoStep(struct model *model, double from_s, double step_s, int is_final) {
    model_step(model, to_ms(from_s + step_s));
    return FMI_OK;
}

// The model is the same in every mode, takes its time from each step, and logs nothing.
EXPORT fmi_status fmi2EnterInitializationMode(struct model *model) { return FMI_OK; }
EXPORT fmi_status fmi2ExitInitializationMode(struct model *model) { return FMI_OK; }
EXPORT fmi_status fmi2Terminate(struct model *model) { return FMI_OK; }
EXPORT fmi_status fmi2SetupExperiment(struct model *model, int has_tolerance, double tolerance,
                                      double start_s, int has_stop, double stop_s) {
    return FMI_OK;
}
EXPORT fmi_status fmi2SetDebugLogging(struct model *model, int is_on, size_t count,
                                      const char *categories[]) {
    return FMI_OK;
}

#define VALUE_COUNT
ACCESSORS(fmi2GetReal, fmi2SetReal, double)
ACCESSORS(fmi2GetInteger, fmi2SetInteger, int)
ACCESSORS(fmi2GetBoolean, fmi2SetBoolean, int)

UNSUPPORTED(fmi2CancelStep) UNSUPPORTED(fmi2DeSerializeFMUstate) UNSUPPORTED(fmi2FreeFMUstate)
UNSUPPORTED(fmi2GetBooleanStatus) UNSUPPORTED(fmi2GetDirectionalDerivative) UNSUPPORTED(fmi2GetFMUstate)
UNSUPPORTED(fmi2GetIntegerStatus) UNSUPPORTED(fmi2GetRealOutputDerivatives) UNSUPPORTED(fmi2GetRealStatus)
UNSUPPORTED(fmi2GetStatus) UNSUPPORTED(fmi2GetString) UNSUPPORTED(fmi2GetStringStatus)
UNSUPPORTED(fmi2SerializeFMUstate) UNSUPPORTED(fmi2SerializedFMUstateSize) UNSUPPORTED(fmi2SetFMUstate)
UNSUPPORTED(fmi2SetRealInputDerivatives) UNSUPPORTED(fmi2SetString)

// The whole ECU, with a terminal of FMI-LS-BUS 1.0 for each CAN bus, as a virtual ECU is shipped.
#include <string.h>

#include "../ecu.h"
#include "model.h"

// The value references in bus.xml: the time, then these four for vcan0, and again for vcan1.
enum { TIME };
enum member { RX_CLOCK, RX_DATA, TX_CLOCK, TX_DATA, MEMBER_COUNT };

// A buffer is a row of operations, and each begins with its code and its whole length. These are the
// places of the fields of "CAN transmit", which is the only one that this ECU sends or heeds.
enum {
    AT_CODE = 0,
    AT_LENGTH = 4,
    AT_ID = 8,
    AT_IS_EXTENDED = 12,
    AT_IS_REMOTE = 13,
    AT_COUNT = 14,
    AT_DATA = 16
};
enum { HEADER_BYTES = 8, CAN_TRANSMIT = 0x10, HIGHEST_ID = 0x7FF };

struct terminal {
    uint8_t tx_data[QUEUE_FRAMES * (AT_DATA + 8)];
    size_t tx_bytes;
    bool tx_clock;
};

struct model {
    double time_s;
    struct terminal terminals[BUS_COUNT];
    struct ecu ecu;
};

const size_t MODEL_BYTES = sizeof(struct model);
const char MODEL_TOKEN[] = "acnet-ipdm-bus";

// Numbers are little-endian, and have two bytes or four.
static uint32_t read_number(const uint8_t *bytes, int byte_count) {
    uint32_t low = bytes[0] | bytes[1] << 8;
    return byte_count == 2 ? low : low | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void write_number(uint8_t *bytes, int byte_count, uint32_t number) {
    for (int i = 0; i < byte_count; i++) bytes[i] = number >> 8 * i;
}

static void transmit(struct terminal *terminal, const struct frame *frame) {
    uint8_t *operation = terminal->tx_data + terminal->tx_bytes;
    write_number(operation + AT_CODE, 4, CAN_TRANSMIT);
    write_number(operation + AT_LENGTH, 4, AT_DATA + frame->length);
    write_number(operation + AT_ID, 4, frame->id);
    operation[AT_IS_EXTENDED] = operation[AT_IS_REMOTE] = false;
    write_number(operation + AT_COUNT, 2, frame->length);
    memcpy(operation + AT_DATA, frame->data, frame->length);
    terminal->tx_bytes += AT_DATA + frame->length;
    terminal->tx_clock = true;
}

static void receive(struct ecu *ecu, enum bus bus, const uint8_t *operation, size_t length) {
    if (length < AT_DATA || read_number(operation + AT_CODE, 4) != CAN_TRANSMIT) return;
    uint32_t id = read_number(operation + AT_ID, 4), count = read_number(operation + AT_COUNT, 2);
    if (operation[AT_IS_EXTENDED] || operation[AT_IS_REMOTE] || id > HIGHEST_ID) return;
    if (count > 8 || AT_DATA + count > length || ecu->received.count == QUEUE_FRAMES) return;
    struct frame *frame = &ecu->received.frames[ecu->received.count++];
    *frame = (struct frame){.bus = bus, .id = id, .length = count};
    memcpy(frame->data, operation + AT_DATA, count);
}

double *model_variable(struct model *model, uint32_t reference) {
    return reference == TIME ? &model->time_s : NULL;
}

bool model_step(struct model *model, uint64_t now_ms) {
    struct queue *sent = &model->ecu.sent;
    sent->count = 0;
    ecu_step(&model->ecu, now_ms);
    for (int bus = 0; bus < BUS_COUNT; bus++) model->terminals[bus].tx_bytes = 0;
    for (size_t i = 0; i < sent->count; i++)
        transmit(&model->terminals[sent->frames[i].bus], &sent->frames[i]);
    return sent->count > 0;
}

// The bus that has this variable as that member, or BUS_COUNT if none has.
static enum bus bus_of(uint32_t reference, enum member member) {
    uint32_t place = reference - 1;
    return place < BUS_COUNT * MEMBER_COUNT && place % MEMBER_COUNT == member ? place / MEMBER_COUNT
                                                                              : BUS_COUNT;
}

// An output clock reads as active only once.
EXPORT fmi_status fmi3GetClock(struct model *model, const uint32_t references[], size_t count,
                               bool values[]) {
    for (size_t i = 0; i < count; i++) {
        enum bus bus = bus_of(references[i], TX_CLOCK);
        if (bus == BUS_COUNT) return FMI_ERROR;
        values[i] = model->terminals[bus].tx_clock;
        model->terminals[bus].tx_clock = false;
    }
    return FMI_OK;
}

EXPORT fmi_status fmi3GetBinary(struct model *model, const uint32_t references[], size_t count,
                                size_t sizes[], const uint8_t *values[], size_t value_count) {
    for (size_t i = 0; i < count; i++) {
        enum bus bus = bus_of(references[i], TX_DATA);
        if (bus == BUS_COUNT) return FMI_ERROR;
        values[i] = model->terminals[bus].tx_data;
        sizes[i] = model->terminals[bus].tx_bytes;
    }
    return FMI_OK;
}

// An input clock only announces the data, which is taken as it comes.
EXPORT fmi_status fmi3SetClock(struct model *model, const uint32_t references[], size_t count,
                               const bool values[]) {
    for (size_t i = 0; i < count; i++) {
        if (bus_of(references[i], RX_CLOCK) == BUS_COUNT) return FMI_ERROR;
    }
    return FMI_OK;
}

EXPORT fmi_status fmi3SetBinary(struct model *model, const uint32_t references[], size_t count,
                                const size_t sizes[], const uint8_t *const values[], size_t value_count) {
    for (size_t i = 0; i < count; i++) {
        enum bus bus = bus_of(references[i], RX_DATA);
        if (bus == BUS_COUNT) return FMI_ERROR;
        for (size_t place = 0, length; place + HEADER_BYTES <= sizes[i]; place += length) {
            length = read_number(values[i] + place + AT_LENGTH, 4);
            if (length < HEADER_BYTES || length > sizes[i] - place) return FMI_ERROR;
            receive(&model->ecu, bus, values[i] + place, length);
        }
    }
    return FMI_OK;
}

// `acnet seat ipdm` lists these messages, and `acnet dbc vcan0` and `acnet dbc vcan1` give their layouts.
#include "network.h"

#include <string.h>

enum {
    TIMEOUT_MS = 2000,     // assumed (FSF-3)
    PIN_TIMEOUT_MS = 1000, // assumed
    SLEEP_AFTER_MS = 3000, // assumed (REQ-6)
    PERIOD_MS = 100,       // assumed
    POWER_STATUS_ID = 0x625,
    IPDM_OUTPUTS_ID = 0x380,
};

static const double PCT_PER_BIT = 0.5, VOLTS_PER_BIT = 0.1;

static const struct message {
    enum bus bus;
    uint16_t id;
    uint8_t length;
    // It has a rolling counter in the low half of byte 6, and a CRC in byte 7.
    bool is_protected;
} MESSAGES[MESSAGE_COUNT] = {
    [ENGINE_REQUESTS] = {VCAN0, 0x1F9, 8, false},
    [AMP_CLIMATE] = {VCAN0, 0x540, 8, true},
    [ECM_CLIMATE] = {VCAN0, 0x552, 8, true},
    [BODY_STATUS] = {VCAN0, 0x60D, 8, false},
    [IPDM_INPUTS] = {VCAN1, 0x300, 2, false},
};

static uint8_t crc8_sae_j1850(const uint8_t *bytes, size_t count) {
    uint8_t crc = 0xFF;
    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc & 0x80 ? crc << 1 ^ 0x1D : crc << 1;
    }
    return crc ^ 0xFF;
}

// A counter that jumps costs one frame, since the next one follows it. One that stands costs them all.
static bool counter_follows(struct mailbox *mailbox, uint8_t counter) {
    bool follows = !mailbox->has_counter || counter == (mailbox->counter + 1) % 16;
    mailbox->has_counter = true;
    mailbox->counter = counter;
    return follows;
}

// FSF-3: a frame with a wrong length, CRC or counter counts as missing.
void network_receive(struct network *network, uint64_t now_ms, const struct frame *frame) {
    for (int i = 0; i < MESSAGE_COUNT; i++) {
        const struct message *message = &MESSAGES[i];
        struct mailbox *mailbox = &network->mailboxes[i];
        if (frame->id != message->id || frame->bus != message->bus) continue;
        if (frame->length != message->length) return;
        if (message->is_protected) {
            if (frame->data[7] != crc8_sae_j1850(frame->data, 7)) return;
            if (!counter_follows(mailbox, frame->data[6] & 0x0F)) return;
        }
        memcpy(mailbox->data, frame->data, sizeof mailbox->data);
        mailbox->expires_ms = now_ms + (message->bus == VCAN0 ? TIMEOUT_MS : PIN_TIMEOUT_MS);
    }
}

struct inputs network_read(const struct network *network, uint64_t now_ms) {
    static const uint8_t ZEROS[8];
    bool lost[MESSAGE_COUNT];
    const uint8_t *data[MESSAGE_COUNT];
    for (int i = 0; i < MESSAGE_COUNT; i++) {
        lost[i] = now_ms >= network->mailboxes[i].expires_ms;
        data[i] = lost[i] ? ZEROS : network->mailboxes[i].data;
    }
    return (struct inputs){
        .ignition = data[IPDM_INPUTS][1] >> 6,
        .clutch_feed_v = data[IPDM_INPUTS][0] * VOLTS_PER_BIT,
        .compressor_request = data[ENGINE_REQUESTS][0] & 0x08,
        .fan_demand_pct = data[ECM_CLIMATE][2] * PCT_PER_BIT,
        .ecv_duty_pct = data[AMP_CLIMATE][0] * PCT_PER_BIT,
        .door_open = data[BODY_STATUS][0] & 0x08,
        .ecm_lost = lost[ENGINE_REQUESTS] || lost[ECM_CLIMATE],
        .amp_lost = lost[AMP_CLIMATE],
        .bcm_lost = lost[BODY_STATUS],
    };
}

static uint8_t duty_byte(double pct) {
    return (uint8_t)((pct < 100 ? pct : 100) / PCT_PER_BIT + 0.5);
}

void network_send(struct network *network, uint64_t now_ms, enum ignition ignition, const struct outputs *out,
                  struct queue *sent) {
    // The next time is counted from when this one was due, so that the period does not drift.
    bool is_due = now_ms >= network->sends_at_ms;
    if (is_due) network->sends_at_ms = now_ms + PERIOD_MS - (now_ms - network->sends_at_ms) % PERIOD_MS;

    // Pins are sent in any key position, and at once when they change.
    uint8_t relay_bit = out->ac_relay ? 0x80 : 0;
    struct frame pins = {
        VCAN1, IPDM_OUTPUTS_ID, 3, {duty_byte(out->fan_pct), duty_byte(out->ecv_pct), relay_bit}};
    if (is_due || memcmp(pins.data, network->last_pins.data, sizeof pins.data) != 0) queue_add(sent, pins);
    network->last_pins = pins;

    // REQ-6: soon after the ignition goes off, the vehicle's bus sleeps.
    if (ignition != IGNITION_OFF) network->sleeps_at_ms = now_ms + SLEEP_AFTER_MS;
    bool is_awake = now_ms < network->sleeps_at_ms;
    if (is_due && is_awake) queue_add(sent, (struct frame){VCAN0, POWER_STATUS_ID, 6, {0, relay_bit}});
}

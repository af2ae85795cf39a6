// Between frames and signals: checks and timeouts on the way in, periods and sleep on the way out.
#pragma once

#include "frame.h"
#include "signals.h"

enum { ENGINE_REQUESTS, AMP_CLIMATE, ECM_CLIMATE, BODY_STATUS, IPDM_INPUTS, MESSAGE_COUNT };

// The last good frame of a message.
struct mailbox {
    uint8_t data[8];
    uint64_t expires_ms;
    bool has_counter;
    uint8_t counter;
};

struct network {
    struct mailbox mailboxes[MESSAGE_COUNT];
    uint64_t sends_at_ms;
    uint64_t sleeps_at_ms;
    struct frame last_pins;
};

void network_receive(struct network *network, uint64_t now_ms, const struct frame *frame);
struct inputs network_read(const struct network *network, uint64_t now_ms);
void network_send(struct network *network, uint64_t now_ms, enum ignition ignition, const struct outputs *out,
                  struct queue *sent);

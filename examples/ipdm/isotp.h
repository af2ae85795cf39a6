// ISO-TP (ISO 15765-2), which carries a scan tool's messages in as many frames as they need.
#pragma once

#include <stdbool.h>

#include "frame.h"

enum { REQUEST_ID = 0x74D, RESPONSE_ID = 0x76D, FUNCTIONAL_ID = 0x7DF }; // related
enum { ISOTP_MAX_BYTES = 4095 };

struct transfer {
    uint8_t bytes[ISOTP_MAX_BYTES];
    size_t length;
    // It is under way while this is less than `length`.
    size_t done;
    uint8_t sequence;
    uint64_t gives_up_ms;
};

struct isotp {
    struct transfer request, response;
    // What the tester's last flow control allows.
    size_t frames_allowed;
    uint64_t gap_ms, sends_at_ms;
};

// Takes a frame from the tester. If that completes a request, the result is its length and `request` is set.
size_t isotp_receive(struct isotp *link, uint64_t now_ms, const struct frame *frame, const uint8_t **request,
                     struct queue *sent);
// Begins a response, in place of any that is still going out.
void isotp_respond(struct isotp *link, uint64_t now_ms, const uint8_t *bytes, size_t length,
                   struct queue *sent);
// Sends the next frame of a long response, if one is due.
void isotp_step(struct isotp *link, uint64_t now_ms, struct queue *sent);

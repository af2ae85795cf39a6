// The UDS server (ISO 14229-1): sessions, the trouble code, the data monitor and the active tests.
#pragma once

#include "isotp.h"
#include "signals.h"
#include "trouble_code.h"

enum { TEST_COUNT = 3 };

struct uds {
    // The session is the extended one until then.
    uint64_t session_ends_ms;
    // The outputs that a scan tool holds, in the order of their identifiers and in their units.
    struct hold {
        bool is_held;
        uint16_t raw;
    } holds[TEST_COUNT];
};

// One request, what it may look at or change, and its response.
struct exchange {
    uint64_t now_ms;
    const uint8_t *request;
    size_t request_length;
    // It went to every ECU at once.
    bool is_functional;
    const struct inputs *in;
    // As the control logic wants them.
    const struct outputs *out;
    struct trouble_code *u1000;
    uint8_t response[ISOTP_MAX_BYTES];
    // 0 for silence.
    size_t response_length;
};

void uds_serve(struct uds *uds, struct exchange *exchange);
// Ends the active tests, if the session has ended or the ignition is off.
void uds_step(struct uds *uds, uint64_t now_ms, enum ignition ignition);
// The outputs, as the active tests leave them.
struct outputs uds_override(const struct uds *uds, struct outputs out);

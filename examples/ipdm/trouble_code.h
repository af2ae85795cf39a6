// DIA-1: the memory of one trouble code.
#pragma once

#include "signals.h"

// The bits of a code's status in ISO 14229-1.
enum {
    FAILING = 0x01,
    FAILED_THIS_TRIP = 0x02,
    PENDING = 0x04,
    CONFIRMED = 0x08,
    FAILED_SINCE_CLEAR = 0x20,
    EVERY_STATUS_BIT = FAILING | FAILED_THIS_TRIP | PENDING | CONFIRMED | FAILED_SINCE_CLEAR,
};

struct trouble_code {
    // 0 until the code sets, and after a clear.
    uint8_t status;
    bool is_on_a_trip;
    bool passed_this_trip;
};

enum check { CHECK_NOT_RUN, CHECK_PASSED, CHECK_FAILED };

void trouble_code_step(struct trouble_code *code, enum ignition ignition, enum check check);

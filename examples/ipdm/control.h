// The control logic: signals in, signals out. It knows no frames and reads no clock.
#pragma once

#include "auto_test.h"
#include "signals.h"

// Like every state in this example, it is all zeros at power-on.
struct control {
    bool was_on;
    uint64_t key_on_ms;
    // The other ECUs have had time to wake, so a lost message is now a fault.
    bool is_supervising;
    struct auto_test auto_test;
};

struct outputs control_step(struct control *control, uint64_t now_ms, const struct inputs *in);

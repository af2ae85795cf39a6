#include "trouble_code.h"

// A trip lasts from ignition on to ignition off. After a good one, the code is no longer pending.
static void follow_trip(struct trouble_code *code, bool on) {
    if (on == code->is_on_a_trip) return;
    if (on) code->status &= ~FAILED_THIS_TRIP;
    else if (code->passed_this_trip && !(code->status & FAILED_THIS_TRIP)) code->status &= ~PENDING;
    code->is_on_a_trip = on;
    code->passed_this_trip = false;
}

void trouble_code_step(struct trouble_code *code, enum ignition ignition, enum check check) {
    follow_trip(code, is_on(ignition));
    if (check == CHECK_PASSED) code->passed_this_trip = true;
    if (check == CHECK_FAILED) code->status = EVERY_STATUS_BIT;
    else code->status &= ~FAILING;
}

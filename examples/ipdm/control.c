#include "control.h"

enum {
    SUPERVISE_AFTER_MS = 3000, // assumed: 1 s for the others to wake (REQ-6), and 2 s of silence (FSF-3)
    FAIL_SAFE_FAN_PCT = 100,   // related
};

struct outputs control_step(struct control *control, uint64_t now_ms, const struct inputs *in) {
    bool on = is_on(in->ignition);
    bool key_on = on && !control->was_on;
    control->was_on = on;
    if (key_on) control->key_on_ms = now_ms;
    control->is_supervising = on && now_ms - control->key_on_ms >= SUPERVISE_AFTER_MS;

    // REQ-6: with the ignition off, every output drops.
    struct outputs out = {0};
    if (on) {
        out.ac_relay = in->compressor_request; // REQ-2: the relay follows the ECM's request.
        out.fan_pct = in->fan_demand_pct;      // FAN-3: the fan follows the ECM's demand.
        out.ecv_pct = in->ecv_duty_pct;        // CMP-8: the valve follows the amp's duty.
    }
    // FSF-2: without the ECM, cool the engine. The relay is open already, since a lost request is 0.
    if (control->is_supervising && in->ecm_lost) out.fan_pct = FAIL_SAFE_FAN_PCT;

    auto_test_step(&control->auto_test, now_ms, in, key_on, &out);
    return out;
}

#include "ecu.h"

// FSF-3: an ECU that misses a message sets U1000.
static enum check check_messages(const struct control *control, const struct inputs *in) {
    if (!control->is_supervising) return CHECK_NOT_RUN;
    return in->ecm_lost || in->amp_lost || in->bcm_lost ? CHECK_FAILED : CHECK_PASSED;
}

static void serve_scan_tool(struct ecu *ecu, uint64_t now_ms, const struct inputs *in,
                            const struct outputs *out) {
    for (size_t i = 0; i < ecu->received.count; i++) {
        const struct frame *frame = &ecu->received.frames[i];
        if (frame->bus != VCAN0 || (frame->id != REQUEST_ID && frame->id != FUNCTIONAL_ID)) continue;
        struct exchange it = {
            .now_ms = now_ms,
            .is_functional = frame->id == FUNCTIONAL_ID,
            .in = in,
            .out = out,
            .u1000 = &ecu->u1000,
        };
        it.request_length = isotp_receive(&ecu->isotp, now_ms, frame, &it.request, &ecu->sent);
        if (it.request_length > 0) uds_serve(&ecu->uds, &it);
        if (it.response_length > 0)
            isotp_respond(&ecu->isotp, now_ms, it.response, it.response_length, &ecu->sent);
    }
    isotp_step(&ecu->isotp, now_ms, &ecu->sent);
}

void ecu_step(struct ecu *ecu, uint64_t now_ms) {
    for (size_t i = 0; i < ecu->received.count; i++) {
        network_receive(&ecu->network, now_ms, &ecu->received.frames[i]);
    }
    struct inputs in = network_read(&ecu->network, now_ms);
    struct outputs out = control_step(&ecu->control, now_ms, &in);
    trouble_code_step(&ecu->u1000, in.ignition, check_messages(&ecu->control, &in));

    uds_step(&ecu->uds, now_ms, in.ignition);
    serve_scan_tool(ecu, now_ms, &in, &out);
    out = uds_override(&ecu->uds, out);

    network_send(&ecu->network, now_ms, in.ignition, &out, &ecu->sent);
    ecu->received.count = 0;
}

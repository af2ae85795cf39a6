// What the control logic reads and drives, in physical units.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum ignition { IGNITION_OFF, IGNITION_ACC, IGNITION_START, IGNITION_ON };

// The signals of a lost message are 0.
struct inputs {
    enum ignition ignition;
    double clutch_feed_v;
    bool compressor_request;
    double fan_demand_pct;
    double ecv_duty_pct;
    bool door_open;
    bool ecm_lost;
    bool amp_lost;
    bool bcm_lost;
};

struct outputs {
    bool ac_relay;
    double fan_pct;
    double ecv_pct;
};

static inline bool is_on(enum ignition ignition) {
    return ignition == IGNITION_START || ignition == IGNITION_ON;
}

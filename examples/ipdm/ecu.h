// The whole IPDM E/R: frames in, frames out. It does no I/O, so a program and an FMU can both carry it.
#pragma once

#include "control.h"
#include "network.h"
#include "uds.h"

struct ecu {
    // The carrier adds to the first and empties the second.
    struct queue received, sent;
    struct network network;
    struct control control;
    struct trouble_code u1000;
    struct isotp isotp;
    struct uds uds;
};

void ecu_step(struct ecu *ecu, uint64_t now_ms);

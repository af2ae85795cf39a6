// Classic CAN frames with 11-bit IDs, which are all that this ECU uses.
#pragma once

#include <stddef.h>
#include <stdint.h>

// vcan0 is the vehicle's bus. vcan1 is the harness, whose frames stand for pins.
enum bus { VCAN0, VCAN1, BUS_COUNT };

struct frame {
    enum bus bus;
    uint16_t id;
    uint8_t length;
    uint8_t data[8];
};

enum { QUEUE_FRAMES = 256 };

struct queue {
    size_t count;
    struct frame frames[QUEUE_FRAMES];
};

// A full queue loses the frame, as a CAN controller's does.
static inline void queue_add(struct queue *queue, struct frame frame) {
    if (queue->count < QUEUE_FRAMES) queue->frames[queue->count++] = frame;
}

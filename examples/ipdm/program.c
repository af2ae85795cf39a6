// The IPDM E/R as a program, which takes turns with acnet in lines of text. See docs/own-ecu.md.
//
//     acnet check ipdm --ecu "ipdm=examples/ipdm/build/ipdm [STEP_MS]"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ecu.h"

enum { DEFAULT_STEP_MS = 10, LONGEST_STEP_MS = 100, US_PER_MS = 1000 };

// What follows `prefix` in the line, or NULL if it begins otherwise.
static const char *after(const char *prefix, const char *line) {
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

// -1 unless the text begins with that many hex digits.
static int read_hex(const char *text, int digit_count) {
    int number = 0;
    for (; digit_count > 0; digit_count--, text++) {
        if (*text >= '0' && *text <= '9') number = number * 16 + *text - '0';
        else if (*text >= 'A' && *text <= 'F') number = number * 16 + *text - 'A' + 10;
        else return -1;
    }
    return number;
}

// Takes `1F9#4800154000000000`. Extended, remote and FD frames are not for this ECU.
static void receive(struct ecu *ecu, enum bus bus, const char *text) {
    int id = read_hex(text, 3), byte;
    if (id < 0 || text[3] != '#') return;
    struct frame frame = {.bus = bus, .id = id};
    for (text += 4; frame.length < 8 && (byte = read_hex(text, 2)) >= 0; text += 2) {
        frame.data[frame.length++] = byte;
    }
    if (*text == '\n') queue_add(&ecu->received, frame);
}

static void take_turn(struct ecu *ecu, uint64_t now_ms, uint64_t step_ms) {
    ecu_step(ecu, now_ms);
    for (size_t i = 0; i < ecu->sent.count; i++) {
        const struct frame *frame = &ecu->sent.frames[i];
        printf("frame vcan%d %03X#", frame->bus, frame->id);
        for (int place = 0; place < frame->length; place++) printf("%02X", frame->data[place]);
        putchar('\n');
    }
    ecu->sent.count = 0;
    printf("wake %" PRIu64 "\n", (now_ms + step_ms) * US_PER_MS);
    // The turn goes out in one write. Without this, acnet would wait for it in vain.
    fflush(stdout);
}

int main(int argc, char **argv) {
    char *rest = "";
    long step_ms = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_STEP_MS;
    if (argc > 2 || *rest || step_ms < 1 || step_ms > LONGEST_STEP_MS) {
        fprintf(stderr, "usage: %s [STEP_MS], from 1 to %d\n", argv[0], LONGEST_STEP_MS);
        return 2;
    }
    static struct ecu ecu;
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        const char *text;
        if ((text = after("step ", line))) take_turn(&ecu, strtoull(text, NULL, 10) / US_PER_MS, step_ms);
        else if ((text = after("frame vcan0 ", line))) receive(&ecu, VCAN0, text);
        else if ((text = after("frame vcan1 ", line))) receive(&ecu, VCAN1, text);
    }
    return 0;
}

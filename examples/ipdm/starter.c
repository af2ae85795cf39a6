// The smallest IPDM E/R: it does as it is asked, and has no fail-safe yet. See docs/own-ecu.md.
#include <stdbool.h>
#include <stdio.h>

enum { STEP_US = 10000, PERIOD_US = 100000, SLEEP_AFTER_US = 3000000 }; // assumed
enum { KEY_OFF, KEY_ACC, KEY_START, KEY_ON };
// `acnet seat ipdm` lists the messages, and `acnet dbc vcan0` and `acnet dbc vcan1` give their layouts.
enum { IPDM_INPUTS = 0x300, ENGINE_REQUESTS = 0x1F9, ECM_CLIMATE = 0x552, AMP_CLIMATE = 0x540, IDS = 0x800 };

static long long now_us, sends_at_us, sleeps_at_us;
// The last frame with each ID, and when it came. None of these IDs is on both buses.
static struct { unsigned char data[8]; long long at_us; } heard[IDS];

static void receive(unsigned id, const char *hex) {
    unsigned char data[8];
    int length = 0;
    while (length < 8 && sscanf(hex + 2 * length, "%2hhx", &data[length]) == 1) length++;
    if (id >= IDS || length != (id == IPDM_INPUTS ? 2 : 8)) return;
    for (int i = 0; i < length; i++) heard[id].data[i] = data[i];
    heard[id].at_us = now_us;
}

static void step(void) {
    int key = heard[IPDM_INPUTS].data[1] >> 6;
    bool on = key >= KEY_START;
    bool relay = on && heard[ENGINE_REQUESTS].data[0] & 0x08;
    int fan = on ? heard[ECM_CLIMATE].data[2] : 0; // A duty of 200 is 100 %.
    int ecv = on ? heard[AMP_CLIMATE].data[0] : 0;
    // The fail-safe belongs here.

    // IpdmOutputs goes out at its period and on a change; PowerStatus, until soon after the key is off.
    static int last_pins;
    int pins = fan << 16 | ecv << 8 | relay << 7;
    bool is_due = now_us >= sends_at_us;
    if (is_due) sends_at_us = now_us + PERIOD_US;
    if (key != KEY_OFF) sleeps_at_us = now_us + SLEEP_AFTER_US;
    if (is_due || pins != last_pins) printf("frame vcan1 380#%06X\n", pins);
    if (is_due && now_us < sleeps_at_us) printf("frame vcan0 625#00%02X00000000\n", relay << 7);
    last_pins = pins;
}

int main(void) {
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        unsigned id;
        char hex[17] = "";
        if (sscanf(line, "frame %*s %x#%16s", &id, hex) == 2) receive(id, hex);
        if (sscanf(line, "step %lld", &now_us) == 1) {
            step();
            printf("wake %lld\n", now_us + STEP_US);
            fflush(stdout); // acnet waits for the whole turn.
        }
    }
    return 0;
}

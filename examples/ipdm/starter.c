// The smallest IPDM E/R: it does as it is asked, and has no fail-safe yet. See docs/own-ecu.md.
#include <stdbool.h>
#include <stdio.h>

enum { STEP_US = 10000, PERIOD_US = 100000, SLEEP_AFTER_US = 3000000 }; // assumed
enum { KEY_OFF, KEY_ACC, KEY_START, KEY_ON };

// The last that it has heard. A duty is in halves of a percent, coming in and going out.
static int key, fan_demand, ecv_duty;
static bool compressor_request;
static long long now_us, sends_at_us, sleeps_at_us;

// `acnet seat ipdm` lists the messages, and `acnet dbc vcan0` and `acnet dbc vcan1` give their layouts.
static void receive(int bus, unsigned id, const unsigned char *data) {
    if (bus == 1 && id == 0x300) key = data[1] >> 6;                  // IpdmInputs
    if (bus == 0 && id == 0x1F9) compressor_request = data[0] & 0x08; // EngineRequests
    if (bus == 0 && id == 0x552) fan_demand = data[2];                // EcmClimate
    if (bus == 0 && id == 0x540) ecv_duty = data[0];                  // AmpClimate
}

static void step(void) {
    bool on = key >= KEY_START;
    int relay = on && compressor_request ? 0x80 : 0;
    int fan = on ? fan_demand : 0;
    int ecv = on ? ecv_duty : 0;

    // The pins go out at their period and when they change. vcan0 sleeps soon after the key is off.
    static int last_pins;
    int pins = fan << 16 | ecv << 8 | relay;
    bool is_due = now_us >= sends_at_us;
    if (is_due) sends_at_us = now_us + PERIOD_US;
    if (key != KEY_OFF) sleeps_at_us = now_us + SLEEP_AFTER_US;
    if (is_due || pins != last_pins) printf("frame vcan1 380#%06X\n", pins);             // IpdmOutputs
    if (is_due && now_us < sleeps_at_us) printf("frame vcan0 625#00%02X00000000\n", relay); // PowerStatus
    last_pins = pins;
}

int main(void) {
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        int bus;
        unsigned id;
        unsigned char data[8] = {0};
        if (sscanf(line, "frame vcan%d %x#%2hhx%2hhx%2hhx", &bus, &id, &data[0], &data[1], &data[2]) >= 2) {
            receive(bus, id, data);
        } else if (sscanf(line, "step %lld", &now_us) == 1) {
            step();
            printf("wake %lld\n", now_us + STEP_US);
            fflush(stdout); // acnet waits for the whole turn.
        }
    }
    return 0;
}

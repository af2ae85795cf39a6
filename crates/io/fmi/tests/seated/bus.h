/* The CAN terminal of model.c. Its reports, ID 700, give the frames and the Confirms that it has got, and its time in
 * microseconds. They are due every 12.5 ms. It answers a frame of ID 123 with the same frame under ID 124.
 *
 * Tx_Clock is triggered, unless COUNTDOWN or PERIODIC. To report on time, EARLY ends a step early, and TIMED names its
 * next event. RAW is sent as it is, with the first report.
 */
#define REPORT_S 0.0125
#define MOST_RX_BYTES 64
enum { RX_DATA = 400, TX_DATA, RX_CLOCK, TX_CLOCK };
enum { TRANSMIT = 0x10, FD_TRANSMIT = 0x11, CONFIRM = 0x20, CONFIGURATION = 0x40 };
enum { INTERVAL_UNCHANGED = 1, INTERVAL_CHANGED };

static struct {
    uint8_t rx[MOST_RX_BYTES], tx[1 << 16];
    size_t rx_size, tx_size;
    bool rx_ticks, tx_ticks, is_tick_read, is_announced;
    uint16_t frames, confirms;
    double report_s;
} bus;

static void put(const void *bytes, size_t size) {
    memcpy(bus.tx + bus.tx_size, bytes, size);
    bus.tx_size += size;
}

static void transmit(uint32_t id, bool is_extended, const void *data, uint32_t size) {
    put((uint32_t[]){TRANSMIT, 16 + size, id, is_extended | size << 16}, 16);
    put(data, size);
}

static void start_bus(double start_s) {
    bus.report_s = start_s + REPORT_S;
    put((uint32_t[]){CONFIGURATION, 13, 1, 0}, 13);
    transmit(0x701, false, "", 0);
#if !defined COUNTDOWN && !defined PERIODIC
    bus.tx_ticks = true;
#endif
}

static void step_bus(Model *m, double from_s, bool *has_event, bool *is_early) {
#if defined EARLY
    if ((*is_early = m->time_s > bus.report_s + SLACK_S)) m->time_s = bus.report_s;
#elif defined STALLS
    if ((*is_early = from_s > BAD_S - SLACK_S)) m->time_s = from_s;
#endif
    (void)from_s, (void)is_early, (void)has_event;
    if (m->time_s < bus.report_s - SLACK_S) return;
    bus.report_s += REPORT_S;
    bus.is_announced = false;
    uint32_t report[] = {bus.frames | (uint32_t)bus.confirms << 16, (uint32_t)(m->time_s * 1e6 + 0.5)};
    transmit(0x700, false, report, sizeof report);
#ifdef RAW
    put((uint8_t[]){RAW}, sizeof((uint8_t[]){RAW}));
#endif
#if !defined COUNTDOWN && !defined PERIODIC
    bus.tx_ticks = true;
#ifndef TIMED
    *has_event = true;
#endif
#endif
}

int fmi3EnterEventMode(Model *m) {
    REQUIRE(m->mode == STEP && m->uses_events);
    m->mode = EVENT;
    return OK;
}

int fmi3EnterStepMode(Model *m) {
    REQUIRE(m->mode == EVENT && !bus.rx_ticks && !bus.tx_ticks);
    m->mode = STEP;
    return OK;
}

int fmi3GetClock(Model *m, const unsigned *clock, size_t count, bool *is_active) {
    REQUIRE(m->mode == EVENT && count == 1 && *clock == TX_CLOCK);
    *is_active = bus.tx_ticks && !bus.is_tick_read;
    bus.is_tick_read = true;
    return OK;
}

int fmi3SetClock(Model *m, const unsigned *clock, size_t count, const bool *is_active) {
    REQUIRE(m->mode == EVENT && count == 1 && *is_active);
#if !defined COUNTDOWN && !defined PERIODIC
    REQUIRE(*clock == RX_CLOCK);
#endif
    *(*clock == RX_CLOCK ? &bus.rx_ticks : &bus.tx_ticks) = true;
    return OK;
}

int fmi3GetIntervalDecimal(Model *m, const unsigned *clock, size_t count, double *interval_s, int *qualifier) {
    REQUIRE(m->mode == EVENT && count == 1 && *clock == TX_CLOCK);
    *interval_s = bus.report_s - m->time_s;
    *qualifier = bus.is_announced ? INTERVAL_UNCHANGED : INTERVAL_CHANGED;
    bus.is_announced = true;
    return OK;
}

int fmi3GetBinary(Model *m, const unsigned *variable, size_t count, size_t *size, const uint8_t **bytes, size_t n) {
    REQUIRE(m->mode == EVENT && count == 1 && n == 1 && *variable == TX_DATA && bus.tx_ticks);
    *size = bus.tx_size;
    *bytes = bus.tx;
    return OK;
}

/* As the standard has it: a second buffer replaces the first, and one that is too large is dropped in silence. */
int fmi3SetBinary(Model *m, const unsigned *variable, size_t count, const size_t *size, const uint8_t **bytes,
                  size_t n) {
    REQUIRE(m->mode == EVENT && count == 1 && n == 1 && *variable == RX_DATA && bus.rx_ticks);
    if (*size <= MOST_RX_BYTES) memcpy(bus.rx, *bytes, bus.rx_size = *size);
    return OK;
}

int fmi3UpdateDiscreteStates(Model *m, bool *again, bool *ends, bool *nominals, bool *states, bool *has_next,
                             double *next_s) {
    REQUIRE(m->mode == EVENT);
    if (bus.tx_ticks) memset(bus.tx, 0xEE, bus.tx_size), bus.tx_size = 0;
    uint32_t head[4];
    for (size_t at = 0; at < bus.rx_size; at += head[1]) {
        memcpy(head, bus.rx + at, 12);
        REQUIRE(at + head[1] <= bus.rx_size);
        bus.confirms += head[0] == CONFIRM && head[1] == 12 && head[2] == 0x700;
        bus.frames += head[0] == TRANSMIT;
        if ((head[0] == TRANSMIT || head[0] == FD_TRANSMIT) && head[2] == 0x123) {
            put((uint32_t[]){head[0], head[1], 0x124}, 12);
            put(bus.rx + at + 12, head[1] - 12);
        }
    }
    bus.rx_size = 0;
    bus.rx_ticks = bus.tx_ticks = bus.is_tick_read = false;
    *again = *ends = *nominals = *states = *has_next = false;
    *next_s = bus.report_s;
#if !defined COUNTDOWN && !defined PERIODIC
    *again = bus.tx_ticks = bus.tx_size > 0;
#endif
#if defined TIMED
    *has_next = true;
#elif defined RESTLESS
    *again = m->time_s > BAD_S - SLACK_S;
#endif
    return OK;
}

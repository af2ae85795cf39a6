// docs/diagnostics.md describes the services, and docs/reference/diagnostics.md the identifiers.
#include "uds.h"

enum verdict {
    ACCEPTED = 0x00,
    NO_SUCH_SERVICE = 0x11,
    NO_SUCH_SUB_FUNCTION = 0x12,
    WRONG_LENGTH = 0x13,
    RESPONSE_TOO_LONG = 0x14,
    CONDITIONS_NOT_CORRECT = 0x22,
    OUT_OF_RANGE = 0x31,
    NOT_IN_THIS_SESSION = 0x7F,
};
enum { POSITIVE_RESPONSE = 0x40, NEGATIVE_RESPONSE = 0x7F, SUPPRESS_RESPONSE = 0x80 };
enum { DEFAULT_SESSION = 0x01, EXTENDED_SESSION = 0x03 };
enum { SESSION_MS = 5000, P2_MS = 50, P2_STAR_MS = 5000 }; // ISO 14229-2's usual figures
enum { U1000 = 0xD00000, EVERY_CODE = 0xFFFFFF };

// These are assumed, but for the last two, which are the standard's. The first three are also active tests.
enum identifier {
    AC_RELAY = 0x1401,
    COOLING_FAN = 0x1402,
    ECV_DUTY = 0x1403,
    COMPRESSOR_REQUEST = 0x1404,
    CLUTCH_FEED = 0x1405,
    SESSION = 0xF186,
    VIN = 0xF190,
};
enum { BITS_PER_PCT = 10, BITS_PER_VOLT = 100 };
static const char VIN_TEXT[] = "ACNETS1MULAT0R345";

// Numbers are big-endian.
static uint32_t take(const struct exchange *it, size_t place, size_t byte_count) {
    uint32_t number = 0;
    while (byte_count--) number = number << 8 | it->request[place++];
    return number;
}

// Bytes that do not fit are still counted, so that the response can be refused as too long.
static void put(struct exchange *it, uint32_t number, size_t byte_count) {
    for (; byte_count--; it->response_length++) {
        if (it->response_length < ISOTP_MAX_BYTES)
            it->response[it->response_length] = number >> 8 * byte_count;
    }
}

static uint8_t sub_function(const struct exchange *it) {
    return it->request[1] & ~SUPPRESS_RESPONSE;
}

static bool is_extended(const struct uds *uds, uint64_t now_ms) {
    return now_ms < uds->session_ends_ms;
}

static enum verdict change_session(struct uds *uds, struct exchange *it) {
    uint8_t session = sub_function(it);
    if (session != DEFAULT_SESSION && session != EXTENDED_SESSION) return NO_SUCH_SUB_FUNCTION;
    if (it->request_length != 2) return WRONG_LENGTH;
    uds->session_ends_ms = session == EXTENDED_SESSION ? it->now_ms + SESSION_MS : 0;
    put(it, P2_MS, 2);
    put(it, P2_STAR_MS / 10, 2);
    return ACCEPTED;
}

// The three kinds of reset are alike: they end the session and its tests, and keep the code.
static enum verdict reset(struct uds *uds, struct exchange *it) {
    if (sub_function(it) < 1 || sub_function(it) > 3) return NO_SUCH_SUB_FUNCTION;
    if (it->request_length != 2) return WRONG_LENGTH;
    *uds = (struct uds){0};
    return ACCEPTED;
}

static enum verdict tester_present(struct exchange *it) {
    if (sub_function(it) != 0) return NO_SUCH_SUB_FUNCTION;
    return it->request_length == 2 ? ACCEPTED : WRONG_LENGTH;
}

static enum verdict clear_codes(struct exchange *it) {
    if (it->request_length != 4) return WRONG_LENGTH;
    if (take(it, 1, 3) != EVERY_CODE && take(it, 1, 3) != U1000) return OUT_OF_RANGE;
    it->u1000->status = 0;
    return ACCEPTED;
}

static enum verdict read_codes(struct exchange *it) {
    enum { COUNT_BY_MASK = 0x01, LIST_BY_MASK = 0x02, LIST_SUPPORTED = 0x0A, SAE_J2012_FORMAT = 0x00 };
    uint8_t report = sub_function(it);
    if (report != COUNT_BY_MASK && report != LIST_BY_MASK && report != LIST_SUPPORTED)
        return NO_SUCH_SUB_FUNCTION;
    if (it->request_length != (report == LIST_SUPPORTED ? 2 : 3)) return WRONG_LENGTH;
    bool is_listed = report == LIST_SUPPORTED || it->u1000->status & it->request[2];
    put(it, EVERY_STATUS_BIT, 1);
    if (report == COUNT_BY_MASK) {
        put(it, SAE_J2012_FORMAT, 1);
        put(it, is_listed, 2);
    } else if (is_listed) {
        put(it, U1000, 3);
        put(it, it->u1000->status, 1);
    }
    return ACCEPTED;
}

// The raw value of an output that has an active test.
static uint16_t output_raw(const struct uds *uds, const struct exchange *it, enum identifier identifier) {
    struct outputs out = uds_override(uds, *it->out);
    if (identifier == AC_RELAY) return out.ac_relay;
    return (identifier == COOLING_FAN ? out.fan_pct : out.ecv_pct) * BITS_PER_PCT + 0.5;
}

// An identifier with its data, or nothing if this ECU lacks it.
static void put_record(const struct uds *uds, struct exchange *it, enum identifier identifier) {
    put(it, identifier, 2);
    switch (identifier) {
    case AC_RELAY: put(it, output_raw(uds, it, identifier), 1); break;
    case COOLING_FAN:
    case ECV_DUTY: put(it, output_raw(uds, it, identifier), 2); break;
    case COMPRESSOR_REQUEST: put(it, it->in->compressor_request, 1); break;
    case CLUTCH_FEED: put(it, it->in->clutch_feed_v * BITS_PER_VOLT + 0.5, 2); break;
    case SESSION: put(it, is_extended(uds, it->now_ms) ? EXTENDED_SESSION : DEFAULT_SESSION, 1); break;
    case VIN:
        for (const char *letter = VIN_TEXT; *letter; letter++) put(it, *letter, 1);
        break;
    default: it->response_length -= 2;
    }
}

static enum verdict read_data(const struct uds *uds, struct exchange *it) {
    if (it->request_length < 3 || it->request_length % 2 == 0) return WRONG_LENGTH;
    for (size_t place = 1; place < it->request_length; place += 2) put_record(uds, it, take(it, place, 2));
    if (it->response_length > ISOTP_MAX_BYTES) return RESPONSE_TOO_LONG;
    return it->response_length > 1 ? ACCEPTED : OUT_OF_RANGE;
}

static enum verdict active_test(struct uds *uds, struct exchange *it) {
    enum { GIVE_BACK = 0x00, FREEZE = 0x02, HOLD = 0x03 };
    if (!is_extended(uds, it->now_ms)) return NOT_IN_THIS_SESSION;
    if (it->request_length < 4) return WRONG_LENGTH;
    enum identifier identifier = take(it, 1, 2);
    uint8_t action = it->request[3];
    if (identifier < AC_RELAY || identifier > ECV_DUTY) return OUT_OF_RANGE;
    if (action != GIVE_BACK && action != FREEZE && action != HOLD) return OUT_OF_RANGE;
    size_t byte_count = identifier == AC_RELAY ? 1 : 2;
    if (it->request_length != 4 + (action == HOLD ? byte_count : 0)) return WRONG_LENGTH;
    uint16_t raw = action == HOLD ? take(it, 4, byte_count) : output_raw(uds, it, identifier);
    if (action == HOLD && raw > (identifier == AC_RELAY ? 1 : 100 * BITS_PER_PCT)) return OUT_OF_RANGE;
    if (action != GIVE_BACK && !is_on(it->in->ignition)) return CONDITIONS_NOT_CORRECT;

    uds->holds[identifier - AC_RELAY] = (struct hold){action != GIVE_BACK, raw};
    put(it, identifier, 2);
    put(it, action, 1);
    put(it, output_raw(uds, it, identifier), byte_count);
    return ACCEPTED;
}

static bool has_sub_function(uint8_t service) {
    return service == 0x10 || service == 0x11 || service == 0x19 || service == 0x3E;
}

static enum verdict dispatch(struct uds *uds, struct exchange *it) {
    uint8_t service = it->request[0];
    put(it, service + POSITIVE_RESPONSE, 1);
    if (has_sub_function(service)) {
        if (it->request_length < 2) return WRONG_LENGTH;
        put(it, sub_function(it), 1);
    }
    switch (service) {
    case 0x10: return change_session(uds, it);
    case 0x11: return reset(uds, it);
    case 0x14: return clear_codes(it);
    case 0x19: return read_codes(it);
    case 0x22: return read_data(uds, it);
    case 0x2F: return active_test(uds, it);
    case 0x3E: return tester_present(it);
    default: return NO_SUCH_SERVICE;
    }
}

// To a request for every ECU, those that it does not concern say nothing.
static bool is_not_for_us(enum verdict verdict) {
    return verdict == NO_SUCH_SERVICE || verdict == NO_SUCH_SUB_FUNCTION || verdict == OUT_OF_RANGE ||
           verdict == NOT_IN_THIS_SESSION;
}

void uds_serve(struct uds *uds, struct exchange *it) {
    if (is_extended(uds, it->now_ms)) uds->session_ends_ms = it->now_ms + SESSION_MS;
    uint8_t service = it->request[0];
    enum verdict verdict = dispatch(uds, it);
    if (verdict == ACCEPTED) {
        if (has_sub_function(service) && it->request[1] & SUPPRESS_RESPONSE) it->response_length = 0;
        return;
    }
    it->response_length = 0;
    if (it->is_functional && is_not_for_us(verdict)) return;
    put(it, NEGATIVE_RESPONSE, 1);
    put(it, service, 1);
    put(it, verdict, 1);
}

void uds_step(struct uds *uds, uint64_t now_ms, enum ignition ignition) {
    if (is_extended(uds, now_ms) && is_on(ignition)) return;
    for (int i = 0; i < TEST_COUNT; i++) uds->holds[i].is_held = false;
}

struct outputs uds_override(const struct uds *uds, struct outputs out) {
    const struct hold *relay = &uds->holds[0], *fan = &uds->holds[1], *ecv = &uds->holds[2];
    if (relay->is_held) out.ac_relay = relay->raw;
    if (fan->is_held) out.fan_pct = (double)fan->raw / BITS_PER_PCT;
    if (ecv->is_held) out.ecv_pct = (double)ecv->raw / BITS_PER_PCT;
    return out;
}

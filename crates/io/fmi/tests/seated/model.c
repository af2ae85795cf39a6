/* The FMU of these tests. It refuses any call that the standard forbids. -D chooses the variant:
 *   FMI=2 or 3
 *   STATUS=n, ENDS, STALLS, RESTLESS     what goes wrong from BAD_S on
 *   NO_INSTANCE, NO_STEP, NEEDS_SYMBOL   what goes wrong at once
 *   BUS, with COUNTDOWN, PERIODIC, EARLY or TIMED, and RAW=bytes     a CAN terminal: see bus.h
 */
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BAD_S 0.05
#define SLACK_S 1e-10
enum { OK, ERROR = 3 };
enum mode { NEW, INITIALISING, EVENT, STEP };
/* Output 100 + n is input n as the last step had it. */
enum { INPUTS = 32, COPIES = 100, TIME_MS = 200, STEPS, SETS, NOT_A_NUMBER, NAMED, VEHICLE = 300, SEAT };

static int steps; /* A global, which only a fresh library sets to 0. */

typedef struct {
    enum mode mode;
    bool logs, uses_events, is_set_since_step;
    double time_s, inputs[INPUTS], copies[INPUTS];
    int sets, named;
    void *environment;
#if FMI == 2
    void (*log)(void *, const char *, int, const char *, const char *, ...);
#else
    void (*log)(void *, int, const char *, const char *);
#endif
} Model;

static int fail(Model *m, int status, const char *why) {
#if FMI == 2
    if (m->logs) m->log(m->environment, "test", status, "all", "%s (%d %.1f %s %d)", why, 1, 2.5, "x", 3);
#else
    if (m->logs) m->log(m->environment, status, "all", why);
#endif
    return status;
}
#define REQUIRE(condition) if (!(condition)) return fail(m, ERROR, "broken rule: " #condition)

static Model *new_model(const char *token, const char *resources, const char *separator) {
    char path[4096];
    snprintf(path, sizeof path, "%s%sdata", resources, separator);
    FILE *data = fopen(path, "r");
    if (!data || fclose(data) || strcmp(token, "{token}")) return NULL;
#if defined NO_INSTANCE
    return NULL;
#elif defined NEEDS_SYMBOL
    extern Model *from_another_library(void);
    return from_another_library();
#else
    return calloc(1, sizeof(Model));
#endif
}

static double output(const Model *m, unsigned reference) {
    switch (reference) {
    case TIME_MS: return m->time_s * 1000;
    case STEPS: return steps;
    case SETS: return m->sets;
    case NOT_A_NUMBER: return m->time_s > BAD_S - SLACK_S ? NAN : 0;
    case NAMED: return m->named;
    default: return m->copies[(reference - COPIES) % INPUTS];
    }
}

int take_step(Model *m, double from_s, double span_s) {
    REQUIRE(m->mode == STEP && span_s > 0 && fabs(from_s - m->time_s) < SLACK_S);
#ifdef STATUS
    if (from_s > BAD_S - SLACK_S) return fail(m, STATUS, "too hot");
#endif
    memcpy(m->copies, m->inputs, sizeof m->inputs);
    m->time_s = from_s + span_s;
    m->is_set_since_step = false;
    steps++;
    return OK;
}

#if FMI == 2
#define NAME(name) fmi2##name
#define VALUE_COUNT
#define REQUIRE_ONE_VALUE_EACH
#else
#define NAME(name) fmi3##name
#define VALUE_COUNT , size_t value_count
#define REQUIRE_ONE_VALUE_EACH REQUIRE(value_count == count)
#endif

#define ACCESS(Type, type) \
    int NAME(Get##Type)(Model *m, const unsigned *references, size_t count, type *values VALUE_COUNT) { \
        REQUIRE_ONE_VALUE_EACH; \
        REQUIRE(!m->is_set_since_step); \
        for (size_t i = 0; i < count; i++) values[i] = (type)output(m, references[i]); \
        return OK; \
    } \
    int NAME(Set##Type)(Model *m, const unsigned *references, size_t count, const type *values VALUE_COUNT) { \
        REQUIRE_ONE_VALUE_EACH; \
        for (size_t i = 0; i < count; i++) m->inputs[references[i] % INPUTS] = (double)values[i]; \
        m->is_set_since_step = m->mode == STEP; \
        m->sets++; \
        return OK; \
    }

int NAME(SetString)(Model *m, const unsigned *references, size_t count, const char **values VALUE_COUNT) {
    REQUIRE_ONE_VALUE_EACH;
    REQUIRE(m->mode == NEW && count == 1);
    m->named += !strcmp(*values, *references == VEHICLE ? "reference" : "ipdm");
    return OK;
}

int NAME(ExitInitializationMode)(Model *m) {
    REQUIRE(m->mode == INITIALISING);
    m->mode = m->uses_events ? EVENT : STEP;
    return OK;
}

void NAME(FreeInstance)(Model *m) { free(m); }

#if FMI == 2
ACCESS(Real, double) ACCESS(Integer, int) ACCESS(Boolean, int)

void *fmi2Instantiate(const char *name, int kind, const char *token, const char *uri, void *const callbacks[5],
                      int is_visible, int logs) {
    bool is_right = *name && kind == 1 && !is_visible && !strncmp(uri, "file:///", 8);
    Model *m = is_right ? new_model(token, uri + 7, "/") : NULL;
    if (m) *m = (Model){.logs = logs, .log = callbacks[0], .environment = callbacks[4]};
    return m;
}

int fmi2SetupExperiment(Model *m, int has_tolerance, double tolerance, double start_s, int has_stop, double stop_s) {
    REQUIRE(m->mode == NEW && !has_tolerance && !tolerance && !has_stop && !stop_s);
    m->time_s = start_s;
    return OK;
}

int fmi2EnterInitializationMode(Model *m) {
    m->mode = INITIALISING;
    return OK;
}

#ifndef NO_STEP
int fmi2DoStep(Model *m, double from_s, double span_s, int is_final) {
    REQUIRE(is_final);
    return take_step(m, from_s, span_s);
}
#endif

#else
ACCESS(Float32, float) ACCESS(Float64, double) ACCESS(Boolean, bool)
ACCESS(Int8, int8_t) ACCESS(Int16, int16_t) ACCESS(Int32, int32_t) ACCESS(Int64, int64_t)
ACCESS(UInt8, uint8_t) ACCESS(UInt16, uint16_t) ACCESS(UInt32, uint32_t) ACCESS(UInt64, uint64_t)

#ifdef BUS
#include "bus.h"
#endif

void *fmi3InstantiateCoSimulation(const char *name, const char *token, const char *resources, bool is_visible,
                                  bool logs, bool uses_events, bool may_return_early, const unsigned *variables,
                                  size_t variable_count, void *environment, void *log, void *update) {
    bool is_right = *name && !is_visible && may_return_early == uses_events && !variables && !variable_count && !update;
    Model *m = is_right ? new_model(token, resources, "") : NULL;
    if (m) *m = (Model){.logs = logs, .uses_events = uses_events, .log = log, .environment = environment};
    return m;
}

int fmi3EnterInitializationMode(Model *m, bool has_tolerance, double tolerance, double start_s, bool has_stop,
                                double stop_s) {
    REQUIRE(m->mode == NEW && !has_tolerance && !tolerance && !has_stop && !stop_s);
    m->mode = INITIALISING;
    m->time_s = start_s;
#ifdef BUS
    start_bus(start_s);
#endif
    return OK;
}

int fmi3DoStep(Model *m, double from_s, double span_s, bool is_final, bool *has_event, bool *ends, bool *is_early,
               double *reached_s) {
    REQUIRE(is_final);
    *has_event = *ends = *is_early = false;
    int status = take_step(m, from_s, span_s);
#ifdef ENDS
    *ends = m->time_s > BAD_S - SLACK_S;
#endif
#ifdef BUS
    step_bus(m, from_s, has_event, is_early);
#endif
    *reached_s = m->time_s;
    return status;
}
#endif

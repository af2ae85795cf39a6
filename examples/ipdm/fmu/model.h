// What fmi2.c and fmi3.c need of the model in an FMU. bus.c and ports.c each make one.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The library is built with its symbols hidden, but for these.
#define EXPORT __attribute__((visibility("default")))

// FMI 2 and FMI 3 number these alike.
typedef enum { FMI_OK, FMI_WARNING, FMI_DISCARD, FMI_ERROR } fmi_status;

// An importer looks for every function of the standard, even those that the model description rules out.
// Such a function fails whatever its arguments.
#define UNSUPPORTED(name) EXPORT fmi_status name(void) { return FMI_ERROR; }

// All zeros at the start. The importer holds a pointer to it as the instance.
struct model;
extern const size_t MODEL_BYTES;
// As in the model description.
extern const char MODEL_TOKEN[];

// Runs to that time, and returns whether the importer has an event to handle.
bool model_step(struct model *model, uint64_t now_ms);
// The variable with that value reference, whatever its type; or NULL.
double *model_variable(struct model *model, uint32_t reference);

static inline uint64_t to_ms(double time_s) {
    return time_s > 0 ? (uint64_t)(time_s * 1000 + 0.5) : 0;
}

// A getter and a setter for one type. VALUE_COUNT is the last parameter, which only FMI 3 has.
#define ACCESSORS(get, set, type)                                                                   \
    EXPORT fmi_status get(struct model *model, const uint32_t references[], size_t count,           \
                          type values[] VALUE_COUNT) {                                              \
        for (size_t i = 0; i < count; i++) {                                                        \
            const double *variable = model_variable(model, references[i]);                          \
            if (!variable) return FMI_ERROR;                                                        \
            values[i] = (type)*variable;                                                            \
        }                                                                                           \
        return FMI_OK;                                                                              \
    }                                                                                               \
    EXPORT fmi_status set(struct model *model, const uint32_t references[], size_t count,           \
                          const type values[] VALUE_COUNT) {                                        \
        for (size_t i = 0; i < count; i++) {                                                        \
            double *variable = model_variable(model, references[i]);                                \
            if (!variable) return FMI_ERROR;                                                        \
            *variable = values[i];                                                                  \
        }                                                                                           \
        return FMI_OK;                                                                              \
    }

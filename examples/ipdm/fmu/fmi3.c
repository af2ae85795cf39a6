// FMI 3.0 co-simulation round a model. The types are plain C's equivalents of the standard's.
#include <stdlib.h>
#include <string.h>

#include "model.h"

// The value reference that both model descriptions give to the time.
enum { TIME = 0 };

typedef void logger(void *environment, fmi_status status, const char *category, const char *message);

EXPORT const char *fmi3GetVersion(void) { return "3.0"; }

EXPORT struct model *fmi3InstantiateCoSimulation(
    const char *name, const char *token, const char *resources, bool is_visible, bool is_logging,
    bool uses_event_mode, bool may_return_early, const uint32_t intermediates[], size_t intermediate_count,
    void *environment, logger *log, void (*on_intermediate)(void)) {
    if (token && strcmp(token, MODEL_TOKEN) == 0) return calloc(1, MODEL_BYTES);
    if (log) log(environment, FMI_ERROR, "logStatusError", "The model description is another model's.");
    return NULL;
}

EXPORT void fmi3FreeInstance(struct model *model) { free(model); }

EXPORT fmi_status fmi3Reset(struct model *model) {
    memset(model, 0, MODEL_BYTES);
    return FMI_OK;
}

EXPORT fmi_status fmi3EnterInitializationMode(struct model *model, bool has_tolerance, double tolerance,
                                              double start_s, bool has_stop, double stop_s) {
    *model_variable(model, TIME) = start_s;
    return FMI_OK;
}

EXPORT fmi_status fmi3DoStep(struct model *model, double from_s, double step_s, bool is_final,
                             bool *has_event, bool *must_terminate, bool *returned_early, double *reached_s) {
    *reached_s = *model_variable(model, TIME) = from_s + step_s;
    *has_event = model_step(model, to_ms(*reached_s));
    *must_terminate = *returned_early = false;
    return FMI_OK;
}

// An event only passes frames in and out. The model acts on them in its next step.
EXPORT fmi_status fmi3UpdateDiscreteStates(struct model *model, bool *needs_another, bool *must_terminate,
                                           bool *nominals_changed, bool *states_changed, bool *has_next_event,
                                           double *next_event_s) {
    *needs_another = *must_terminate = *nominals_changed = *states_changed = *has_next_event = false;
    return FMI_OK;
}

// The model is the same in every mode, and logs nothing.
EXPORT fmi_status fmi3ExitInitializationMode(struct model *model) { return FMI_OK; }
EXPORT fmi_status fmi3EnterEventMode(struct model *model) { return FMI_OK; }
EXPORT fmi_status fmi3EnterStepMode(struct model *model) { return FMI_OK; }
EXPORT fmi_status fmi3Terminate(struct model *model) { return FMI_OK; }
EXPORT fmi_status fmi3SetDebugLogging(struct model *model, bool is_on, size_t count,
                                      const char *categories[]) {
    return FMI_OK;
}

#define VALUE_COUNT , size_t value_count
ACCESSORS(fmi3GetFloat64, fmi3SetFloat64, double)
ACCESSORS(fmi3GetInt32, fmi3SetInt32, int32_t)
ACCESSORS(fmi3GetBoolean, fmi3SetBoolean, bool)

EXPORT struct model *fmi3InstantiateModelExchange(void) { return NULL; }
EXPORT struct model *fmi3InstantiateScheduledExecution(void) { return NULL; }
UNSUPPORTED(fmi3ActivateModelPartition) UNSUPPORTED(fmi3CompletedIntegratorStep)
UNSUPPORTED(fmi3DeserializeFMUState) UNSUPPORTED(fmi3EnterConfigurationMode)
UNSUPPORTED(fmi3EnterContinuousTimeMode) UNSUPPORTED(fmi3EvaluateDiscreteStates)
UNSUPPORTED(fmi3ExitConfigurationMode) UNSUPPORTED(fmi3FreeFMUState) UNSUPPORTED(fmi3GetAdjointDerivative)
UNSUPPORTED(fmi3GetContinuousStateDerivatives) UNSUPPORTED(fmi3GetContinuousStates)
UNSUPPORTED(fmi3GetDirectionalDerivative) UNSUPPORTED(fmi3GetEventIndicators) UNSUPPORTED(fmi3GetFMUState)
UNSUPPORTED(fmi3GetFloat32) UNSUPPORTED(fmi3GetInt16) UNSUPPORTED(fmi3GetInt64) UNSUPPORTED(fmi3GetInt8)
UNSUPPORTED(fmi3GetIntervalDecimal) UNSUPPORTED(fmi3GetIntervalFraction)
UNSUPPORTED(fmi3GetNominalsOfContinuousStates) UNSUPPORTED(fmi3GetNumberOfContinuousStates)
UNSUPPORTED(fmi3GetNumberOfEventIndicators) UNSUPPORTED(fmi3GetNumberOfVariableDependencies)
UNSUPPORTED(fmi3GetOutputDerivatives) UNSUPPORTED(fmi3GetShiftDecimal) UNSUPPORTED(fmi3GetShiftFraction)
UNSUPPORTED(fmi3GetString) UNSUPPORTED(fmi3GetUInt16) UNSUPPORTED(fmi3GetUInt32) UNSUPPORTED(fmi3GetUInt64)
UNSUPPORTED(fmi3GetUInt8) UNSUPPORTED(fmi3GetVariableDependencies) UNSUPPORTED(fmi3SerializeFMUState)
UNSUPPORTED(fmi3SerializedFMUStateSize) UNSUPPORTED(fmi3SetContinuousStates) UNSUPPORTED(fmi3SetFMUState)
UNSUPPORTED(fmi3SetFloat32) UNSUPPORTED(fmi3SetInt16) UNSUPPORTED(fmi3SetInt64) UNSUPPORTED(fmi3SetInt8)
UNSUPPORTED(fmi3SetIntervalDecimal) UNSUPPORTED(fmi3SetIntervalFraction) UNSUPPORTED(fmi3SetShiftDecimal)
UNSUPPORTED(fmi3SetShiftFraction) UNSUPPORTED(fmi3SetString) UNSUPPORTED(fmi3SetTime)
UNSUPPORTED(fmi3SetUInt16) UNSUPPORTED(fmi3SetUInt32) UNSUPPORTED(fmi3SetUInt64) UNSUPPORTED(fmi3SetUInt8)

// bus.c has these.
#ifndef HAS_TERMINALS
UNSUPPORTED(fmi3GetBinary) UNSUPPORTED(fmi3SetBinary) UNSUPPORTED(fmi3GetClock) UNSUPPORTED(fmi3SetClock)
#endif

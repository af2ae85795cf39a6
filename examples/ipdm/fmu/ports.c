// The control logic alone, with a port for each signal, as Simulink or Modelica would export it.
// acnet joins the ports to the buses by their names, and does the framing.
#include "../control.h"
#include "model.h"

// The value references in ports-fmi2.xml and ports-fmi3.xml.
enum {
    TIME,
    IPDM_IGNITION,
    COMPRESSOR_REQUEST,
    COOLING_FAN_DEMAND,
    ECV_DUTY,
    DRIVER_DOOR_OPEN,
    LOST_ENGINE_REQUESTS,
    LOST_ECM_CLIMATE,
    LOST_BODY_STATUS,
    AC_RELAY_COIL,
    AC_RELAY,
    FAN_DRIVE,
    ECV_DRIVE,
    VARIABLE_COUNT,
};

struct model {
    double variables[VARIABLE_COUNT];
    struct control control;
};

const size_t MODEL_BYTES = sizeof(struct model);
const char MODEL_TOKEN[] = "acnet-ipdm-ports";

double *model_variable(struct model *model, uint32_t reference) {
    return reference < VARIABLE_COUNT ? &model->variables[reference] : NULL;
}

bool model_step(struct model *model, uint64_t now_ms) {
    double *port = model->variables;
    struct inputs in = {
        .ignition = (int)port[IPDM_IGNITION],
        .compressor_request = port[COMPRESSOR_REQUEST],
        .fan_demand_pct = port[COOLING_FAN_DEMAND],
        .ecv_duty_pct = port[ECV_DUTY],
        .door_open = port[DRIVER_DOOR_OPEN],
        .ecm_lost = port[LOST_ENGINE_REQUESTS] || port[LOST_ECM_CLIMATE],
        .bcm_lost = port[LOST_BODY_STATUS],
    };
    struct outputs out = control_step(&model->control, now_ms, &in);
    port[AC_RELAY_COIL] = port[AC_RELAY] = out.ac_relay;
    port[FAN_DRIVE] = out.fan_pct;
    port[ECV_DRIVE] = out.ecv_pct;
    return false;
}

#define GEOMETRY BOXES
#define FLOW_FUNCTION vw_flow_boxes

#include "warp/flow_cpu.h"

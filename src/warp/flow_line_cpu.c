#define GEOMETRY LINE
#define FLOW_FUNCTION vw_flow_line

#include "warp/flow_cpu.h"

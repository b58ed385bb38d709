#define GEOMETRY TRIANGLES
#define FLOW_FUNCTION vw_flow_triangles

#include "warp/flow_cpu.h"

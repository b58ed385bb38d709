#define GEOMETRY TETRAHEDRA
#define FLOW_FUNCTION vw_flow_tetrahedra

#include "warp/flow_cpu.h"

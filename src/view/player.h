/* Layers whose positions follow a warp's flow, written straight into their buffers. */
#ifndef VW_VIEW_PLAYER_H
#define VW_VIEW_PLAYER_H

#include "view/layer.h"

typedef struct vw_player vw_player;

/* As vw_layer_from_drawing(). The second needs the animation's image. */
vw_status vw_layer_from_grid(vw_sharing *sharing, const vw_deformation *deformation,
                             const vw_animation *animation, vw_outline *outline, layer *made);
vw_status vw_layer_from_sheet(vw_sharing *sharing, const vw_deformation *deformation,
                              const vw_animation *animation, layer *made);

/* Does nothing if they are at that time already. */
vw_status vw_player_seek(vw_player *player, vw_shared *positions, double time);

void vw_player_destroy(vw_player **player);

#endif

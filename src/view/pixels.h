/* Moving pixels between a buffer and a texture, inside OpenGL. `form` is a checked image's, without
 * its data. Bindings and pixel storage are left as they were. */
#ifndef VW_VIEW_PIXELS_H
#define VW_VIEW_PIXELS_H

#include <voxweld/tensor.h>

/* Whether a texture can hold it. */
vw_status vw_pixels_check(const vw_tensor *form);

/* Makes a texture that is filtered linearly and clamped, and has no storage. */
unsigned vw_pixels_new_texture(void);

/* Gives a texture storage. With `keep_format` it has some already, whose format is kept. */
void vw_pixels_reserve(unsigned texture, const vw_tensor *form, bool keep_format);

/* Whether `texture` is two-dimensional and has that size. */
vw_status vw_pixels_check_texture(unsigned texture, const vw_tensor *form);

void vw_pixels_to_texture(unsigned buffer, unsigned texture, const vw_tensor *form);
void vw_pixels_from_texture(unsigned texture, unsigned buffer, const vw_tensor *form);

static inline int vw_pixels_channels(const vw_tensor *form)
{
    return form->rank == 3 ? (int)form->shape[2] : 1;
}

#endif

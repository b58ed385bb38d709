/* The parts of OpenGL 3.3 and EGL that we use. They are declared here and opened at run time, so
 * that building needs no headers of theirs, and a program starts on a machine without them.
 * tests/view/check_declarations.c holds these lists against Khronos's headers. */
#ifndef VW_VIEW_OPENGL_LISTS_H
#define VW_VIEW_OPENGL_LISTS_H

#include <stdint.h>

/* X(result, name, parameters) */
#define VW_GL_FUNCTIONS(X)                                                                         \
    X(void, glActiveTexture, (unsigned))                                                           \
    X(void, glAttachShader, (unsigned, unsigned))                                                  \
    X(void, glBindBuffer, (unsigned, unsigned))                                                    \
    X(void, glBindFramebuffer, (unsigned, unsigned))                                               \
    X(void, glBindRenderbuffer, (unsigned, unsigned))                                              \
    X(void, glBindTexture, (unsigned, unsigned))                                                   \
    X(void, glBindVertexArray, (unsigned))                                                         \
    X(void, glBlendFunc, (unsigned, unsigned))                                                     \
    X(void, glBlitFramebuffer, (int, int, int, int, int, int, int, int, unsigned, unsigned))       \
    X(void, glBufferData, (unsigned, long, const void *, unsigned))                                \
    X(void, glBufferSubData, (unsigned, long, long, const void *))                                 \
    X(unsigned, glCheckFramebufferStatus, (unsigned))                                              \
    X(void, glClear, (unsigned))                                                                   \
    X(void, glClearColor, (float, float, float, float))                                            \
    X(void, glColorMask, (unsigned char, unsigned char, unsigned char, unsigned char))             \
    X(void, glCompileShader, (unsigned))                                                           \
    X(void, glCopyBufferSubData, (unsigned, unsigned, long, long, long))                           \
    X(unsigned, glCreateProgram, (void))                                                           \
    X(unsigned, glCreateShader, (unsigned))                                                        \
    X(void, glDeleteBuffers, (int, const unsigned *))                                              \
    X(void, glDeleteShader, (unsigned))                                                            \
    X(void, glDeleteTextures, (int, const unsigned *))                                             \
    X(void, glDisable, (unsigned))                                                                 \
    X(void, glDisableVertexAttribArray, (unsigned))                                                \
    X(void, glDrawArrays, (unsigned, int, int))                                                    \
    X(void, glDrawArraysInstanced, (unsigned, int, int, int))                                      \
    X(void, glDrawElements, (unsigned, int, unsigned, const void *))                               \
    X(void, glEnable, (unsigned))                                                                  \
    X(void, glEnableVertexAttribArray, (unsigned))                                                 \
    X(void, glFinish, (void))                                                                      \
    X(void, glFramebufferRenderbuffer, (unsigned, unsigned, unsigned, unsigned))                   \
    X(void, glFramebufferTexture, (unsigned, unsigned, unsigned, int))                             \
    X(void, glFrontFace, (unsigned))                                                               \
    X(void, glGenBuffers, (int, unsigned *))                                                       \
    X(void, glGenFramebuffers, (int, unsigned *))                                                  \
    X(void, glGenRenderbuffers, (int, unsigned *))                                                 \
    X(void, glGenTextures, (int, unsigned *))                                                      \
    X(void, glGenVertexArrays, (int, unsigned *))                                                  \
    X(void, glGenerateMipmap, (unsigned))                                                          \
    X(void, glGetBufferParameteri64v, (unsigned, unsigned, int64_t *))                             \
    X(unsigned, glGetError, (void))                                                                \
    X(void, glGetIntegerv, (unsigned, int *))                                                      \
    X(void, glGetProgramInfoLog, (unsigned, int, int *, char *))                                   \
    X(void, glGetProgramiv, (unsigned, unsigned, int *))                                           \
    X(void, glGetShaderInfoLog, (unsigned, int, int *, char *))                                    \
    X(void, glGetShaderiv, (unsigned, unsigned, int *))                                            \
    X(const unsigned char *, glGetString, (unsigned))                                              \
    X(void, glGetTexImage, (unsigned, int, unsigned, unsigned, void *))                            \
    X(void, glGetTexLevelParameteriv, (unsigned, int, unsigned, int *))                            \
    X(int, glGetUniformLocation, (unsigned, const char *))                                         \
    X(unsigned char, glIsBuffer, (unsigned))                                                       \
    X(unsigned char, glIsTexture, (unsigned))                                                      \
    X(void, glLinkProgram, (unsigned))                                                             \
    X(void *, glMapBufferRange, (unsigned, long, long, unsigned))                                  \
    X(void, glPixelStorei, (unsigned, int))                                                        \
    X(void, glReadPixels, (int, int, int, int, unsigned, unsigned, void *))                        \
    X(void, glRenderbufferStorageMultisample, (unsigned, int, unsigned, int, int))                 \
    X(void, glScissor, (int, int, int, int))                                                       \
    X(void, glShaderSource, (unsigned, int, const char *const *, const int *))                     \
    X(void, glTexBuffer, (unsigned, unsigned, unsigned))                                           \
    X(void, glTexImage2D, (unsigned, int, int, int, int, int, unsigned, unsigned, const void *))   \
    X(void, glTexParameteri, (unsigned, unsigned, int))                                            \
    X(void, glTexSubImage2D,                                                                       \
      (unsigned, int, int, int, int, int, unsigned, unsigned, const void *))                       \
    X(void, glUniform1f, (int, float))                                                             \
    X(void, glUniform1i, (int, int))                                                               \
    X(void, glUniform2f, (int, float, float))                                                      \
    X(void, glUniform4fv, (int, int, const float *))                                               \
    X(void, glUniformMatrix4fv, (int, int, unsigned char, const float *))                          \
    X(unsigned char, glUnmapBuffer, (unsigned))                                                    \
    X(void, glUseProgram, (unsigned))                                                              \
    X(void, glVertexAttribDivisor, (unsigned, unsigned))                                           \
    X(void, glVertexAttribPointer, (unsigned, int, unsigned, unsigned char, int, const void *))    \
    X(void, glViewport, (int, int, int, int))

/* Of OpenGL 4.3, which may be missing. */
#define VW_GL_COMPUTE_FUNCTIONS(X)                                                                 \
    X(void, glBindBufferBase, (unsigned, unsigned, unsigned))                                      \
    X(void, glClearBufferData, (unsigned, unsigned, unsigned, unsigned, const void *))             \
    X(void, glDispatchCompute, (unsigned, unsigned, unsigned))                                     \
    X(void, glMemoryBarrier, (unsigned))

/* Devices, displays, configurations, contexts and surfaces are all pointers. */
#define VW_EGL_FUNCTIONS(X)                                                                        \
    X(unsigned, eglBindAPI, (unsigned))                                                            \
    X(void *, eglCreateContext, (void *, void *, void *, const int *))                             \
    X(unsigned, eglDestroyContext, (void *, void *))                                               \
    X(void *, eglGetCurrentContext, (void))                                                        \
    X(void *, eglGetCurrentDisplay, (void))                                                        \
    X(void *, eglGetCurrentSurface, (int))                                                         \
    X(int, eglGetError, (void))                                                                    \
    X(void *, eglGetPlatformDisplayEXT, (unsigned, void *, const int *))                           \
    X(unsigned, eglInitialize, (void *, int *, int *))                                             \
    X(unsigned, eglMakeCurrent, (void *, void *, void *, void *))                                  \
    X(unsigned, eglQueryDeviceAttribEXT, (void *, int, intptr_t *))                                \
    X(unsigned, eglQueryDevicesEXT, (int, void **, int *))

/* X(name, value) */
#define VW_GL_CONSTANTS(X)                                                                         \
    X(EGL_CONTEXT_MAJOR_VERSION, 0x3098)                                                           \
    X(EGL_CONTEXT_MINOR_VERSION, 0x30fb)                                                           \
    X(EGL_CUDA_DEVICE_NV, 0x323a)                                                                  \
    X(EGL_DRAW, 0x3059)                                                                            \
    X(EGL_NONE, 0x3038)                                                                            \
    X(EGL_OPENGL_API, 0x30a2)                                                                      \
    X(EGL_PLATFORM_DEVICE_EXT, 0x313f)                                                             \
    X(EGL_PLATFORM_SURFACELESS_MESA, 0x31dd)                                                       \
    X(EGL_READ, 0x305a)                                                                            \
    X(GL_ARRAY_BUFFER, 0x8892)                                                                     \
    X(GL_BLEND, 0xbe2)                                                                             \
    X(GL_BUFFER_IMMUTABLE_STORAGE, 0x821f)                                                         \
    X(GL_BUFFER_SIZE, 0x8764)                                                                      \
    X(GL_BUFFER_UPDATE_BARRIER_BIT, 0x200)                                                         \
    X(GL_CLAMP_TO_EDGE, 0x812f)                                                                    \
    X(GL_COLOR_ATTACHMENT0, 0x8ce0)                                                                \
    X(GL_COLOR_BUFFER_BIT, 0x4000)                                                                 \
    X(GL_COMPILE_STATUS, 0x8b81)                                                                   \
    X(GL_COMPUTE_SHADER, 0x91b9)                                                                   \
    X(GL_COPY_READ_BUFFER, 0x8f36)                                                                 \
    X(GL_COPY_READ_BUFFER_BINDING, 0x8f36)                                                         \
    X(GL_COPY_WRITE_BUFFER, 0x8f37)                                                                \
    X(GL_COPY_WRITE_BUFFER_BINDING, 0x8f37)                                                        \
    X(GL_CW, 0x900)                                                                                \
    X(GL_DEPTH_ATTACHMENT, 0x8d00)                                                                 \
    X(GL_DEPTH_BUFFER_BIT, 0x100)                                                                  \
    X(GL_DEPTH_COMPONENT, 0x1902)                                                                  \
    X(GL_DEPTH_COMPONENT24, 0x81a6)                                                                \
    X(GL_DEPTH_TEST, 0xb71)                                                                        \
    X(GL_DRAW_FRAMEBUFFER, 0x8ca9)                                                                 \
    X(GL_DST_ALPHA, 0x304)                                                                         \
    X(GL_DYNAMIC_DRAW, 0x88e8)                                                                     \
    X(GL_ELEMENT_ARRAY_BUFFER, 0x8893)                                                             \
    X(GL_FLOAT, 0x1406)                                                                            \
    X(GL_FRAGMENT_SHADER, 0x8b30)                                                                  \
    X(GL_FRAMEBUFFER, 0x8d40)                                                                      \
    X(GL_FRAMEBUFFER_COMPLETE, 0x8cd5)                                                             \
    X(GL_HALF_FLOAT, 0x140b)                                                                       \
    X(GL_INT, 0x1404)                                                                              \
    X(GL_LINEAR, 0x2601)                                                                           \
    X(GL_LINEAR_MIPMAP_LINEAR, 0x2703)                                                             \
    X(GL_LINK_STATUS, 0x8b82)                                                                      \
    X(GL_MAJOR_VERSION, 0x821b)                                                                    \
    X(GL_MAP_INVALIDATE_RANGE_BIT, 0x4)                                                            \
    X(GL_MAP_READ_BIT, 0x1)                                                                        \
    X(GL_MAP_WRITE_BIT, 0x2)                                                                       \
    X(GL_MAX_SAMPLES, 0x8d57)                                                                      \
    X(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, 0x90de)                                                    \
    X(GL_MAX_TEXTURE_SIZE, 0xd33)                                                                  \
    X(GL_MINOR_VERSION, 0x821c)                                                                    \
    X(GL_NEAREST, 0x2600)                                                                          \
    X(GL_NO_ERROR, 0x0)                                                                            \
    X(GL_ONE_MINUS_DST_ALPHA, 0x305)                                                               \
    X(GL_ONE_MINUS_SRC_ALPHA, 0x303)                                                               \
    X(GL_OUT_OF_MEMORY, 0x505)                                                                     \
    X(GL_PACK_ALIGNMENT, 0xd05)                                                                    \
    X(GL_PACK_ROW_LENGTH, 0xd02)                                                                   \
    X(GL_PACK_SKIP_PIXELS, 0xd04)                                                                  \
    X(GL_PACK_SKIP_ROWS, 0xd03)                                                                    \
    X(GL_PACK_SWAP_BYTES, 0xd00)                                                                   \
    X(GL_PIXEL_PACK_BUFFER, 0x88eb)                                                                \
    X(GL_PIXEL_PACK_BUFFER_BINDING, 0x88ed)                                                        \
    X(GL_PIXEL_UNPACK_BUFFER, 0x88ec)                                                              \
    X(GL_PIXEL_UNPACK_BUFFER_BINDING, 0x88ef)                                                      \
    X(GL_POINTS, 0x0)                                                                              \
    X(GL_PROGRAM_POINT_SIZE, 0x8642)                                                               \
    X(GL_R16, 0x822a)                                                                              \
    X(GL_R16F, 0x822d)                                                                             \
    X(GL_R32F, 0x822e)                                                                             \
    X(GL_R32UI, 0x8236)                                                                            \
    X(GL_R8, 0x8229)                                                                               \
    X(GL_READ_FRAMEBUFFER, 0x8ca8)                                                                 \
    X(GL_RED, 0x1903)                                                                              \
    X(GL_RED_INTEGER, 0x8d94)                                                                      \
    X(GL_RENDERBUFFER, 0x8d41)                                                                     \
    X(GL_RENDERER, 0x1f01)                                                                         \
    X(GL_RG, 0x8227)                                                                               \
    X(GL_RG16, 0x822c)                                                                             \
    X(GL_RG16F, 0x822f)                                                                            \
    X(GL_RG32F, 0x8230)                                                                            \
    X(GL_RG8, 0x822b)                                                                              \
    X(GL_RGB, 0x1907)                                                                              \
    X(GL_RGB16, 0x8054)                                                                            \
    X(GL_RGB16F, 0x881b)                                                                           \
    X(GL_RGB32F, 0x8815)                                                                           \
    X(GL_RGB8, 0x8051)                                                                             \
    X(GL_RGBA, 0x1908)                                                                             \
    X(GL_RGBA16, 0x805b)                                                                           \
    X(GL_RGBA16F, 0x881a)                                                                          \
    X(GL_RGBA32F, 0x8814)                                                                          \
    X(GL_RGBA8, 0x8058)                                                                            \
    X(GL_SCISSOR_TEST, 0xc11)                                                                      \
    X(GL_SHADER_STORAGE_BARRIER_BIT, 0x2000)                                                       \
    X(GL_SHADER_STORAGE_BUFFER, 0x90d2)                                                            \
    X(GL_SRC_ALPHA, 0x302)                                                                         \
    X(GL_SRC_COLOR, 0x300)                                                                         \
    X(GL_TEXTURE0, 0x84c0)                                                                         \
    X(GL_TEXTURE_2D, 0xde1)                                                                        \
    X(GL_TEXTURE_BINDING_2D, 0x8069)                                                               \
    X(GL_TEXTURE_BUFFER, 0x8c2a)                                                                   \
    X(GL_TEXTURE_HEIGHT, 0x1001)                                                                   \
    X(GL_TEXTURE_INTERNAL_FORMAT, 0x1003)                                                          \
    X(GL_TEXTURE_MAG_FILTER, 0x2800)                                                               \
    X(GL_TEXTURE_MIN_FILTER, 0x2801)                                                               \
    X(GL_TEXTURE_RED_TYPE, 0x8c10)                                                                 \
    X(GL_TEXTURE_WIDTH, 0x1000)                                                                    \
    X(GL_TEXTURE_WRAP_S, 0x2802)                                                                   \
    X(GL_TEXTURE_WRAP_T, 0x2803)                                                                   \
    X(GL_TRIANGLES, 0x4)                                                                           \
    X(GL_TRIANGLE_FAN, 0x6)                                                                        \
    X(GL_TRIANGLE_STRIP, 0x5)                                                                      \
    X(GL_UNPACK_ALIGNMENT, 0xcf5)                                                                  \
    X(GL_UNPACK_ROW_LENGTH, 0xcf2)                                                                 \
    X(GL_UNPACK_SKIP_PIXELS, 0xcf4)                                                                \
    X(GL_UNPACK_SKIP_ROWS, 0xcf3)                                                                  \
    X(GL_UNPACK_SWAP_BYTES, 0xcf0)                                                                 \
    X(GL_UNSIGNED_BYTE, 0x1401)                                                                    \
    X(GL_UNSIGNED_INT, 0x1405)                                                                     \
    X(GL_UNSIGNED_SHORT, 0x1403)                                                                   \
    X(GL_VERSION, 0x1f02)                                                                          \
    X(GL_VERTEX_SHADER, 0x8b31)                                                                    \
    X(GL_ZERO, 0x0)

#endif

/* OpenCL images as plain arrays, for the chips that have no image instructions.
 *
 * With this header darktable's kernels compile there to global loads and stores, as they would if
 * they had been ported. Filtering is left out: only the shape of the code matters. */
typedef struct {
    int width, height;
    float4 pixels[];
} flat_image;

static inline global float4 *flat_pixel(global flat_image *image, int x, int y)
{
    int row = min(max(y, 0), image->height - 1);
    return &image->pixels[row * image->width + min(max(x, 0), image->width - 1)];
}

#define image2d_t global flat_image *
#define sampler_t int
#define read_only
#define write_only
#define __read_only
#define __write_only
#define FLAT_AT(image, ...) flat_pixel(image, (int)(__VA_ARGS__).x, (int)(__VA_ARGS__).y)
#define read_imagef(image, sampler, ...) (*FLAT_AT(image, __VA_ARGS__))
#define read_imageui(image, sampler, ...) as_uint4(*FLAT_AT(image, __VA_ARGS__))
#define write_imagef(image, at, ...) (*FLAT_AT(image, at) = (__VA_ARGS__))
#define write_imageui(image, at, ...) (*FLAT_AT(image, at) = as_float4((uint4)(__VA_ARGS__)))

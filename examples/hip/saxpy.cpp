// Launches examples/saxpy.comp through HIP.
//
// NOT YET RUN ON HARDWARE. It is only checked to compile against HIP's headers. The same code object, with the same
// arguments, runs on wavesmith's emulator.
//
//   wavesmith compile examples/saxpy.comp --gpu gfx1100 -o saxpy.elf     # the name that `rocminfo` gives your GPU
//   hipcc examples/hip/saxpy.cpp -o saxpy && ./saxpy saxpy.elf
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <vector>

#include <hip/hip_runtime_api.h>

namespace {

// The `kernel_arguments` of `wavesmith compile --emit layout`: each buffer's address and size, then the push constants.
struct Arguments {
    void *x;
    std::uint64_t x_bytes;
    void *y;
    std::uint64_t y_bytes;
    float a;
    std::uint32_t count;
};
static_assert(sizeof(Arguments) == 40);

// The shader's `local_size_x`. The code is made for that size alone.
constexpr unsigned workgroup_size = 64;

void check(hipError_t status) {
    if (status != hipSuccess) {
        std::cerr << "HIP failed: " << hipGetErrorString(status) << '\n';
        std::exit(EXIT_FAILURE);
    }
}

void *upload(const std::vector<float> &values) {
    void *device = nullptr;
    check(hipMalloc(&device, values.size() * sizeof(float)));
    check(hipMemcpy(device, values.data(), values.size() * sizeof(float), hipMemcpyHostToDevice));
    return device;
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 2) {
        std::cerr << "usage: saxpy saxpy.elf\n";
        return 2;
    }
    hipModule_t module = nullptr;
    hipFunction_t kernel = nullptr;
    check(hipModuleLoad(&module, argv[1]));
    check(hipModuleGetFunction(&kernel, module, "main"));

    constexpr std::uint32_t count = 1000;
    constexpr std::size_t bytes = count * sizeof(float);
    std::vector<float> x(count, 3.0F);
    std::vector<float> y(count, 1.0F);
    Arguments arguments{upload(x), bytes, upload(y), bytes, 2.0F, count};
    std::size_t size = sizeof arguments;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
    const unsigned groups = (count + workgroup_size - 1) / workgroup_size;
    check(hipModuleLaunchKernel(kernel, groups, 1, 1, workgroup_size, 1, 1, 0, nullptr, nullptr, extra));
    check(hipMemcpy(y.data(), arguments.y, bytes, hipMemcpyDeviceToHost));
    check(hipFree(arguments.x));
    check(hipFree(arguments.y));
    check(hipModuleUnload(module));

    const bool is_right = y == std::vector<float>(count, 7.0F);
    std::cout << (is_right ? "right\n" : "WRONG\n");
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

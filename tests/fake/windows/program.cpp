// A program that is linked with the runtime. The tests give it real GPU code with objcopy.
#include <cstdio>

extern "C" int cudaGetDeviceCount(int* count);

int main() {
  int count = 0;
  const int error = cudaGetDeviceCount(&count);
  if (error == 35) std::puts("CUDA driver version is insufficient for CUDA runtime version");
  if (error == 0) std::printf("%d GPUs\n", count);
  return error;
}

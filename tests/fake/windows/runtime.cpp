// A stand-in for cudart64_12.dll, which meets the driver as the real one does.
#include <windows.h>

extern "C" {

int cudaRuntimeGetVersion(int* version) {
  *version = 12060;
  return 0;
}

int cudaGetDeviceCount(int* count) {
  HMODULE driver = LoadLibraryW(L"nvcuda.dll");
  const auto function = [&](const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(driver, name));
  };
  int version = 0;
  if (driver != nullptr) reinterpret_cast<int (*)(int*)>(function("cuDriverGetVersion"))(&version);
  if (version < 12000) return 35;
  const int error = reinterpret_cast<int (*)(unsigned)>(function("cuInit"))(0);
  return error != 0 ? error : reinterpret_cast<int (*)(int*)>(function("cuDeviceGetCount"))(count);
}
}

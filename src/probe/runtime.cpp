#include "src/probe/probes.h"

namespace cudoctor::probe {

void probe_runtime(const std::string& library, bool count_devices) {
  const Session runtime(Texts{library});
  if (!runtime.loaded()) return;
  int number = 0;
  if (runtime.call(Function<int*>{"cudaRuntimeGetVersion"}, &number) == 0) {
    runtime.report("version", number);
  }
  if (count_devices) {
    runtime.report("error", runtime.call(Function<int*>{"cudaGetDeviceCount"}, &number));
  }
}

}  // namespace cudoctor::probe

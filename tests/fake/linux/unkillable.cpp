// Preloaded, it makes signals do nothing, as they do to a process that is stuck in the kernel.
extern "C" int kill(int /*process*/, int /*signal*/) { return 0; }

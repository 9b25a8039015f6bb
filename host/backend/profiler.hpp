#pragma once

namespace gcn {

/// Names the rest of a scope for a profiler: an NVTX range, in a build with CUDA.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name) { push(name); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { pop(); }

 private:
  static void push(const char* name);
  static void pop();
};

}  // namespace gcn

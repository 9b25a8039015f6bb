// A stack that runs one job after another, and can leave a job half-way and come back to it.
#pragma once

#include <sys/mman.h>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <functional>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace gcn::simt {

class Fiber {
 public:
  /// `job` is called each time that the fiber is resumed after the last call returned.
  Fiber(void (*job)(), std::size_t number) {
    boost::context::protected_fixedsize_stack allocator(kStackBytes);
    const boost::context::stack_context stack = allocator.allocate();
    own_ = {static_cast<char*>(stack.sp) - stack.size, stack.size};
    // A guard page takes two of the 65,530 mappings that a process may have.
    if (number >= kGuardedStacks) {
      mprotect(static_cast<char*>(stack.sp) - stack.size, stack.size, PROT_READ | PROT_WRITE);
    }
    // Stacks that all end on a page would compete for a few sets of the cache.
    const std::size_t skew = number % 64 * 1088;
    inside_ = {
        std::allocator_arg,
        boost::context::preallocated(static_cast<char*>(stack.sp) - skew, stack.size - skew, stack),
        allocator, [this, job](boost::context::fiber&& caller) {
          outside_ = std::move(caller);
          arrive(nullptr, &callers_);
          while (is_wanted_) {
            job();
            suspend();
          }
          return std::move(outside_);
        }};
  }

  void resume() {
    void* saved = depart(own_);
    inside_ = std::move(inside_).resume();
    arrive(saved, nullptr);
  }

  void suspend() {
    void* saved = depart(callers_);
    outside_ = std::move(outside_).resume();
    arrive(saved, &callers_);
  }

 private:
  static constexpr std::size_t kStackBytes = 256 << 10;
  static constexpr std::size_t kGuardedStacks = 8192;

  struct Stack {
    const void* bottom = nullptr;
    std::size_t bytes = 0;
  };

  // AddressSanitizer must be told of each change of stack.
  static void* depart([[maybe_unused]] const Stack& to) {
    void* saved = nullptr;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&saved, to.bottom, to.bytes);
#endif
    return saved;
  }
  static void arrive([[maybe_unused]] void* saved, [[maybe_unused]] Stack* from) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(saved, from == nullptr ? nullptr : &from->bottom,
                                    from == nullptr ? nullptr : &from->bytes);
#endif
  }

  bool is_wanted_ = true;
  Stack own_;
  Stack callers_;
  boost::context::fiber inside_;
  boost::context::fiber outside_;
};

}  // namespace gcn::simt

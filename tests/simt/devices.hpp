// Which emulated GPU a host thread works on.
#pragma once

namespace gcn::simt {

/// Returns the number of the one that was selected before, or -1.
int select_gpu(int device);
/// Aborts if this thread has selected none.
int selected_gpu();

}  // namespace gcn::simt

// Times a program stage by stage, beside the least time that the device could take.
#pragma once

#include "gcn/trainer.hpp"
#include "host/backend/executable.hpp"

namespace gcn {

/// All but the times.
std::vector<StageProfile> describe_program(const Plan& plan, int program);

/// The stages run in order, each several times over, so the program's results mean nothing after.
Profile profile_program(const Device& device, const Executable& executable, int program,
                        const Step& step);

}  // namespace gcn

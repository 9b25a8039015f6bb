// The library reports every failure as one of these exceptions. It never prints or exits.
#pragma once

#include <stdexcept>

#pragma GCC visibility push(default)
namespace gcn {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Data, a file's content or an option is wrong, or is past a stated limit.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A file could not be read, written or downloaded.
class IoError : public Error {
 public:
  using Error::Error;
};

/// The device is missing, or a call to it failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The job does not fit the device's memory. The message gives the amounts.
class OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The loss or a prediction is no longer finite.
class Diverged : public Error {
 public:
  using Error::Error;
};

}  // namespace gcn
#pragma GCC visibility pop

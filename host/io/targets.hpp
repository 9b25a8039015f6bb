// From labels as files hold them to classes, sets of labels or values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gcn/dataset.hpp"
#include "host/io/array.hpp"
#include "host/io/reading.hpp"

namespace gcn::io {

/// What labels mean in a format, so that it is no guess.
enum class LabelCustom {
  kNone,
  kOneHot,
  kTasks,  ///< Each column is a task of its own, and -1 is a class like any other.
  kValues,
};

/// A row per example, given as numbers, as one column of text, or both.
struct Labels {
  std::string where;
  std::int64_t columns = 1;
  std::vector<double> numbers;     ///< NaN where missing or not a number.
  std::vector<std::string> texts;  ///< Empty where missing.
  std::vector<std::string> column_names;
  LabelCustom custom = LabelCustom::kNone;

  std::int64_t rows() const;
};

Labels labels_from(const Array& array);
Labels labels_from(const Matrix& matrix, std::string where);

/// The kind is the one asked for, or else what the labels look like.
Targets make_targets(Labels labels, Reading& reading);

/// Numbers the classes in sorted order: by value if all are numbers. Empty means unlabelled.
Targets classes_from_names(const std::vector<std::string>& name_per_node);

/// Gives classes that are named 0, 1, 2, ... the names in that order, and sorts them again.
void name_classes(Targets& targets, const std::vector<std::string>& names, Reading& reading);

/// Row r goes to node `node_of_row[r]`, or nowhere if that is negative.
Targets spread_targets(const Targets& targets, std::span<const std::int32_t> node_of_row,
                       std::int64_t nodes);

}  // namespace gcn::io

#include "host/io/targets.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "host/io/stream/text.hpp"

namespace gcn::io {
namespace {

/// More distinct whole numbers than this, if they seldom repeat, are amounts and not classes.
constexpr std::int64_t kFewClasses = 50;
/// One labelled example of each class is a fair way to start, up to so many classes.
constexpr std::int64_t kFewLoneClasses = 10;

bool is_fraction(double number) { return !std::isnan(number) && !is_whole(number); }

bool is_flag(double number) { return std::isnan(number) || number == 0 || number == 1; }

/// The first label that is present and not a number, or null.
const std::string* first_word(const Labels& labels) {
  for (std::size_t row = 0; row < labels.texts.size(); ++row) {
    const bool is_number = !labels.numbers.empty() && !std::isnan(labels.numbers[row]);
    if (!is_number && !labels.texts[row].empty()) return &labels.texts[row];
  }
  return nullptr;
}

std::span<const double> row_of(const Labels& labels, std::int64_t row) {
  return std::span(labels.numbers).subspan(row * labels.columns, labels.columns);
}

bool is_one_hot(const Labels& labels) {
  for (std::int64_t row = 0; row < labels.rows(); ++row) {
    if (std::ranges::count(row_of(labels, row), 1.0) > 1) return false;
  }
  return std::ranges::all_of(labels.numbers, is_flag);
}

TargetKind likely_kind(const Labels& labels, Reading& reading) {
  if (labels.custom == LabelCustom::kValues) return TargetKind::kValue;
  if (labels.columns > 1) {
    if (!std::ranges::all_of(labels.numbers, is_flag)) return TargetKind::kValue;
    if (labels.custom == LabelCustom::kTasks || !is_one_hot(labels)) {
      return TargetKind::kMultilabel;
    }
    if (labels.custom == LabelCustom::kOneHot) return TargetKind::kClass;
    reading.note("{}: no row has more than one 1, so the {} columns are read as classes",
                 labels.where, labels.columns);
    return TargetKind::kClass;
  }
  const std::int64_t fractions = std::ranges::count_if(labels.numbers, is_fraction);
  if (first_word(labels) != nullptr && 2 * fractions <= labels.rows()) return TargetKind::kClass;
  std::unordered_set<double> distinct;
  std::int64_t present = 0;
  for (const double number : labels.numbers) {
    if (std::isnan(number)) continue;
    distinct.insert(number);
    ++present;
  }
  const bool varied = std::ssize(distinct) > kFewClasses && 4 * std::ssize(distinct) > present;
  if (fractions == 0 && !varied) return TargetKind::kClass;
  reading.note("{}: the labels are read as values to predict; --target class makes them classes",
               labels.where);
  return TargetKind::kValue;
}

std::vector<std::string> column_names(const Labels& labels) {
  if (!labels.column_names.empty()) return labels.column_names;
  if (labels.columns == 1) return {"value"};
  std::vector<std::string> names(labels.columns);
  for (std::size_t column = 0; column < names.size(); ++column) {
    names[column] = std::to_string(column);
  }
  return names;
}

std::vector<std::string> class_per_row(Labels labels, Reading& reading) {
  std::vector<std::string> classes = std::move(labels.texts);
  classes.resize(std::max<std::size_t>(classes.size(), labels.rows()));
  if (labels.columns > 1) {
    if (!is_one_hot(labels)) {
      fail("{}: classes need one column, or a single 1 in each row; these {} columns are neither",
           labels.where, labels.columns);
    }
    const auto names = column_names(labels);
    for (std::size_t row = 0; row < classes.size(); ++row) {
      const auto flags = row_of(labels, row);
      const auto one = std::ranges::find(flags, 1.0);
      if (one != flags.end()) classes[row] = names[one - flags.begin()];
    }
    return classes;
  }

  const auto& numbers = labels.numbers;
  const auto negative = std::ranges::count_if(numbers, [](double number) { return number < 0; });
  const bool minus_one_is_missing = labels.custom != LabelCustom::kTasks && negative > 0 &&
                                    negative == std::ranges::count(numbers, -1.0) &&
                                    std::ranges::count(numbers, 0.0) > 0;
  if (minus_one_is_missing) {
    reading.note("{}: -1 is read as \"no label\" in {}; rename it if it is a class", labels.where,
                 counted(negative, "row"));
  }
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const double number = numbers[row];
    std::string& name = classes[row];
    // A table with gaps, saved from pandas or R, spells the class 3 as "3.0".
    const bool respell = name.empty() || (name.find('.') != name.npos && !is_fraction(number));
    if (respell && !std::isnan(number)) name = fmt::format("{}", number + 0.0);
    if (minus_one_is_missing && number == -1) name.clear();
  }
  return classes;
}

void note_odd_classes(const Targets& targets, const std::string& where, Reading& reading) {
  note_lookalikes(targets.names, "classes", where, reading);
  std::vector<std::int64_t> sizes(targets.outputs());
  std::int64_t labelled = 0;
  for (const std::int32_t number : targets.classes) {
    if (number == kUnlabelled) continue;
    ++sizes[number];
    ++labelled;
  }
  std::vector<std::string> lone;
  for (std::size_t number = 0; number < sizes.size(); ++number) {
    if (sizes[number] == 1) lone.push_back(targets.names[number]);
  }
  if (labelled == 0) {
    reading.note("{}: every label is missing", where);
  } else if (!lone.empty() && std::ssize(lone) + 1 < labelled) {
    reading.note("{}: only one example is in class {}", where, listed(lone));
  } else if (std::ssize(lone) > kFewLoneClasses) {
    reading.note("{}: every example has a class of its own; is this the right column?", where);
  }
}

/// From cells such as "red;green".
Targets label_sets(const Labels& labels, Reading& reading) {
  const auto cells = class_per_row(labels, reading);
  std::vector<std::string> members;
  std::vector<std::int64_t> rows;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    for (const std::string_view member : split_at(cells[row], ";|,")) {
      members.emplace_back(member);
      rows.push_back(row);
    }
  }
  Targets numbered = classes_from_names(members);
  check_dense_size(std::ssize(cells), numbered.outputs(), std::ssize(members), labels.where);
  Matrix flags = Matrix::zeros(std::ssize(cells), numbered.outputs());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].empty()) std::ranges::fill(flags.row(row), NAN);
  }
  for (std::size_t member = 0; member < members.size(); ++member) {
    flags.row(rows[member])[numbered.classes[member]] = 1;
  }
  return {TargetKind::kMultilabel, {}, std::move(flags), std::move(numbered.names)};
}

Targets numeric_targets(const Labels& labels, TargetKind kind, Reading& reading) {
  if (const std::string* word = first_word(labels)) {
    fail("{}: the label {} is not a number; --target class reads the labels as classes",
         labels.where, excerpt(*word));
  }
  Targets targets{kind, {}, Matrix::zeros(labels.rows(), labels.columns), column_names(labels)};
  std::int64_t partial = 0;
  for (std::int64_t row = 0; row < labels.rows(); ++row) {
    const auto values = targets.values.row(row);
    if (!labels.numbers.empty()) std::ranges::copy(row_of(labels, row), values.begin());
    for (const float value : values) {
      if (std::isinf(value) || (kind == TargetKind::kMultilabel && !is_flag(value))) {
        fail("{}: row {} (from 0) has the label {}, which is not {}", labels.where, row, value,
             kind == TargetKind::kValue ? "finite" : "0 or 1");
      }
    }
    const auto missing = std::ranges::count_if(values, [](float x) { return std::isnan(x); });
    if (labels.numbers.empty()) std::ranges::fill(values, NAN);
    partial += missing > 0 && missing < labels.columns;
  }
  if (partial > 0) {
    reading.note("{}: {} with only some of the labels; the gaps do not count", labels.where,
                 counted(partial, "row"));
  }
  return targets;
}

}  // namespace

std::int64_t Labels::rows() const {
  return std::max<std::int64_t>(std::ssize(texts), std::ssize(numbers) / columns);
}

Labels labels_from(const Array& array) {
  if (array.is_text()) return {.where = array.name(), .texts = array.texts()};
  return {array.name(), array.columns(), array.numbers<double>()};
}

Labels labels_from(const Matrix& matrix, std::string where) {
  return {std::move(where), matrix.columns, {matrix.values.begin(), matrix.values.end()}};
}

Targets make_targets(Labels labels, Reading& reading) {
  const std::string where = labels.where;
  if (labels.columns < 1 || labels.columns > kMaxWidth) {
    fail("{}: has {} columns of labels; it needs 1 to {}", where, labels.columns, kMaxWidth);
  }
  const auto asked = reading.options.target;
  const TargetKind kind = asked ? *asked : likely_kind(labels, reading);
  Targets targets;
  if (kind == TargetKind::kClass) {
    targets = classes_from_names(class_per_row(std::move(labels), reading));
    note_odd_classes(targets, where, reading);
  } else if (kind == TargetKind::kMultilabel && labels.columns == 1 &&
             (first_word(labels) != nullptr || !std::ranges::all_of(labels.numbers, is_flag))) {
    targets = label_sets(labels, reading);
  } else {
    targets = numeric_targets(labels, kind, reading);
  }
  if (targets.outputs() > kMaxWidth) {
    fail("{}: {} different labels; the limit is {}", where, targets.outputs(), kMaxWidth);
  }
  return targets;
}

Targets classes_from_names(const std::vector<std::string>& name_per_node) {
  std::unordered_map<std::string_view, std::int32_t> numbers;
  std::vector<std::pair<double, std::string_view>> order;
  bool numeric = true;
  for (const std::string& name : name_per_node) {
    if (name.empty() || !numbers.try_emplace(name).second) continue;
    const auto value = parse_number(name);
    numeric = numeric && value.has_value();
    order.emplace_back(value.value_or(0), name);
  }
  for (auto& [value, name] : order) value = numeric ? value : 0;
  std::ranges::sort(order);

  Targets targets;
  for (const auto& [value, name] : order) {
    numbers[name] = static_cast<std::int32_t>(targets.names.size());
    targets.names.emplace_back(name);
  }
  targets.classes.reserve(name_per_node.size());
  for (const std::string& name : name_per_node) {
    targets.classes.push_back(name.empty() ? kUnlabelled : numbers[name]);
  }
  return targets;
}

void name_classes(Targets& targets, const std::vector<std::string>& names, Reading& reading) {
  if (targets.kind != TargetKind::kClass) {
    if (std::ssize(names) == targets.outputs()) targets.names = names;
    return;
  }
  std::vector<std::string> renamed;
  for (const std::string& number : targets.names) {
    const std::int64_t index = parse_integer(number).value_or(-1);
    if (index < 0 || index >= std::ssize(names) || names[index].empty()) {
      reading.note("the class names are left out: class {} has none", excerpt(number));
      return;
    }
    renamed.push_back(names[index]);
  }
  Targets sorted = classes_from_names(renamed);
  for (std::int32_t& number : targets.classes) {
    if (number != kUnlabelled) number = sorted.classes[number];
  }
  targets.names = std::move(sorted.names);
}

Targets spread_targets(const Targets& targets, std::span<const std::int32_t> node_of_row,
                       std::int64_t nodes) {
  const bool by_class = targets.kind == TargetKind::kClass;
  Targets spread{.kind = targets.kind, .names = targets.names};
  if (by_class) {
    spread.classes.assign(nodes, kUnlabelled);
  } else {
    check_dense_size(nodes, targets.outputs(), std::ssize(targets.values.values), "the labels");
    spread.values = {nodes, targets.outputs(), std::vector<float>(nodes * targets.outputs(), NAN)};
  }
  for (std::size_t row = 0; row < node_of_row.size(); ++row) {
    const std::int32_t node = node_of_row[row];
    if (node < 0) continue;
    if (by_class) {
      spread.classes[node] = targets.classes[row];
    } else {
      std::ranges::copy(targets.values.row(row), spread.values.row(node).begin());
    }
  }
  return spread;
}

}  // namespace gcn::io

// The report's sections. Each returns HTML, which is empty where it does not apply.
#pragma once

#include <span>
#include <string>

#include "gcn/io/results.hpp"

namespace gcn::report {

/// The examples that the report judges the model on: the first part with any among test,
/// validation and training.
struct Judged {
  std::string_view part;
  std::span<const std::int32_t> examples;
};

std::string scores_card(const ReportContent& content);
std::string curve_cards(const ReportContent& content);

std::string confusion_card(const ReportContent& content, const Judged& judged);
std::string class_scores_card(const ReportContent& content, const Judged& judged);

std::string roc_card(const ReportContent& content, const Judged& judged);
std::string missing_links_card(const ReportContent& content);

std::string agreement_card(const ReportContent& content, const Judged& judged);
std::string embeddings_card(const ReportContent& content);
std::string graph_card(const ReportContent& content);

}  // namespace gcn::report

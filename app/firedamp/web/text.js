// The page's words: [English, Chinese].
const TEXT = {
  other_language: ["中文", "English"],
  model: ["Model", "模型"],
  report: ["Report", "模型报告"],
  print: ["Print", "打印"],
  close: ["Close", "关闭"],
  "gas-content": ["Gas content", "瓦斯含量"],
  outburst: ["Outburst risk", "突出危险性"],
  demo: ["demo", "演示"],
  demo_notice: ["Demo model, not trained on your mine. It never clears a location.", "演示模型，并非用本矿数据训练，不会给出安全结论。"],
  synthetic_notice: ["It was fitted to synthetic data.", "其训练数据为合成数据。"],
  no_skill_notice: ["This model showed no skill. It never clears a location.", "本模型不优于直接猜测，不会给出安全结论。"],
  no_models: ["No model is being served.", "当前没有可用的模型。"],
  unreachable: ["The service did not answer.", "服务没有响应。"],
  key_prompt: ["API key", "API 密钥"],
  key_use: ["Use this key", "使用此密钥"],
  disclaimer: ["Firedamp screens measurements. It replaces no statutory identification or approval.", "Firedamp 仅用于筛查测量数据，不能代替法定的鉴定或审批。"],

  one_location: ["One location", "单点评估"],
  blank_hint: ["Leave blank what was not measured. The result names what was imputed.", "未测的项目请留空，结果中会注明填补了哪些值。"],
  trained_on: ["trained on {0} to {1}", "训练范围 {0} 至 {1}"],
  categories: ["{0} known categories", "已知 {0} 个类别"],
  for_rules: ["for the rules", "用于法定指标"],
  unstated: ["Not stated", "未说明"],
  yes: ["Yes", "是"],
  no: ["No", "否"],
  assess: ["Assess", "评估"],
  result: ["Result", "结果"],
  no_result: ["Fill in the form and press Assess.", "填写表单后点击“评估”。"],
  working: ["Working…", "正在计算…"],

  danger: ["▲ Danger", "▲ 有突出危险"],
  undetermined: ["? Undetermined", "? 无法判定"],
  no_danger_indicated: ["○ No danger indicated", "○ 未见突出危险"],
  above: ["▲ At or above the limit", "▲ 达到或超过临界值"],
  uncertain: ["? Uncertain", "? 不能确定"],
  below: ["○ Below the limit", "○ 低于临界值"],
  error: ["✕ No answer", "✕ 没有结果"],
  treat_as_dangerous: ["Treat this as dangerous.", "应按有危险对待。"],
  interval: ["90% interval {0} to {1} m³/t", "90% 区间 {0} 至 {1} m³/t"],
  limit: ["limit {0}", "临界值 {0}"],
  probability: ["Model probability {0}; it alarms from {1}.", "模型概率 {0}，达到 {1} 即报警。"],
  rules: ["Statutory rules", "法定指标"],
  regional_pressure: ["Regional: gas pressure", "区域预测：瓦斯压力"],
  regional_content: ["Regional: gas content", "区域预测：瓦斯含量"],
  four_indices: ["Four indices together", "四项指标"],
  firmness_pressure: ["Firmness with pressure", "坚固性系数与压力组合"],
  precursor: ["Precursor", "突出预兆"],
  tripped: ["▲ Tripped", "▲ 已触发"],
  clear: ["Not tripped", "未触发"],
  not_evaluated: ["? Not evaluated", "? 未评估"],
  measure_next: ["Measure next", "建议补测"],
  imputed: ["Imputed, not measured", "填补值（非实测）"],
  could_give: ["measuring it could give {0} to {1}", "实测后结果可能为 {0} 至 {1}"],
  contributions: ["Contributions, from {0} for a typical row", "各因素的贡献（典型样本为 {0}）"],
  similar: ["Most similar training cases", "最相似的训练样本"],

  ledger: ["A ledger", "台账批量评估"],
  drop: ["Drop a ledger here (xlsx, xls or csv), or click to choose one.", "将台账（xlsx、xls 或 csv）拖到此处，或点击选择文件。"],
  choices: ["Reading options", "读取选项"],
  read_again: ["Read again", "重新读取"],
  reading: ["How the file was read", "文件读取情况"],
  unread: ["Columns not read: {0}", "未读取的列：{0}"],
  not_found: ["Factors not found, and so imputed: {0}", "未找到而被填补的因素：{0}"],
  download: ["Download the result (xlsx)", "下载结果（xlsx）"],
  worst_first: ["The worst {0} of {1} rows, worst first.", "共 {1} 行，按危险程度显示前 {0} 行。"],
  row: ["Row", "行号"],
  estimate: ["Estimate (m³/t)", "预测值（m³/t）"],
  chance: ["Probability", "概率"],
  remarks: ["Remarks", "说明"],
};

export let language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("language", language);
}

export function say(key, ...details) {
  return TEXT[key][language === "zh" ? 1 : 0].replace(/\{(\d)\}/g, (_, at) => details[at]);
}

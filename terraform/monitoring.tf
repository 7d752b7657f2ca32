# docs/runbook.md has an entry for each kind of alarm.

locals {
  period = 300

  # What shared/adapters/aws/src/lambda/metrics.rs counts. The last needs a service that sends messages.
  own_metrics = merge(
    { quarantine = "Quarantined", audit-differences = "AuditDifferences" },
    contains(keys(local.services), "notifications") ? { undelivered-messages = "UndeliveredMessages" } : {},
  )

  # `of` names the resource by its one dimension. An alarm rings when the statistic of a period is over `limit`.
  watched = concat(
    [for kind, metric in local.own_metrics : {
      kind   = kind, subject = "stack", limit = 0, statistic = "Sum"
      metric = ["farebox", metric], of = ["Stack", var.name]
    }],
    [for name, queue in aws_sqs_queue.dead_letters : {
      kind   = "dead-letters", subject = name, limit = 15 * 60, statistic = "Maximum"
      metric = ["AWS/SQS", "ApproximateAgeOfOldestMessage"], of = ["QueueName", queue.name]
    }],
    [for name, queue in aws_sqs_queue.queue : {
      kind   = "queue-age", subject = name, limit = 60 * 60, statistic = "Maximum"
      metric = ["AWS/SQS", "ApproximateAgeOfOldestMessage"], of = ["QueueName", queue.name]
    }],
    [for name, function in aws_lambda_function.function : {
      kind   = "errors", subject = name, limit = 0, statistic = "Sum"
      metric = ["AWS/Lambda", "Errors"], of = ["FunctionName", function.function_name]
    }],
    [{
      kind   = "stream-age", subject = local.relay, limit = 15 * 60 * 1000, statistic = "Maximum"
      metric = ["AWS/Lambda", "IteratorAge"], of = ["FunctionName", aws_lambda_function.function[local.relay].function_name]
    }],
  )
}

resource "aws_sns_topic" "alarms" {
  name = "${local.prefix}alarms"
  tags = local.tags
}

resource "aws_sns_topic_subscription" "email" {
  for_each = var.alarm_emails

  topic_arn = aws_sns_topic.alarms.arn
  protocol  = "email"
  endpoint  = each.key
}

resource "aws_cloudwatch_metric_alarm" "alarm" {
  for_each = { for watch in local.watched : "${watch.kind}_${watch.subject}" => watch }

  alarm_name          = "${local.prefix}${each.key}"
  alarm_description   = "See \"${each.value.kind}\" in farebox's docs/runbook.md."
  namespace           = each.value.metric[0]
  metric_name         = each.value.metric[1]
  dimensions          = { (each.value.of[0]) = each.value.of[1] }
  statistic           = each.value.statistic
  period              = local.period
  evaluation_periods  = 1
  comparison_operator = "GreaterThanThreshold"
  threshold           = each.value.limit
  treat_missing_data  = "notBreaching"
  alarm_actions       = [aws_sns_topic.alarms.arn]
  tags                = local.tags
}

resource "aws_cloudwatch_dashboard" "stack" {
  dashboard_name = "${local.prefix}dashboard"

  dashboard_body = jsonencode({
    widgets = [
      for kind, watches in { for watch in local.watched : watch.kind => watch... } : {
        type   = "metric"
        width  = 8
        height = 6
        properties = {
          title   = kind
          region  = local.region
          period  = local.period
          stat    = watches[0].statistic
          metrics = [for watch in watches : concat(watch.metric, watch.of)]
        }
      }
    ]
  })
}

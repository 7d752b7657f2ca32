locals {
  day = 24 * 60 * 60

  # The most that SQS allows. An event of 256 KB is larger once EventBridge has wrapped it.
  message_retention = 14 * local.day
  message_bytes     = 1024 * 1024

  # Long enough for an outage, or for a new stack to get its settings over a weekend.
  retry_period = 3 * local.day

  # The most that SQS allows.
  most_deliveries = 1000

  # Six of the function's time-outs, as AWS advises, and long enough to spread the most deliveries it allows.
  visibility_timeouts = {
    for name, queue in local.queues :
    name => max(6 * local.services[queue.service].timeout + 1, ceil(local.retry_period / local.most_deliveries))
  }

  # A dead letter lets the rest of its group go ahead. So on a FIFO queue the function gives up by itself after the
  # retry period, which keeps the order, and SQS waits as long as it can.
  deliveries = {
    for name, queue in local.queues :
    name => queue.fifo ? local.most_deliveries : ceil(local.retry_period / local.visibility_timeouts[name])
  }
}

resource "aws_sqs_queue" "queue" {
  for_each = local.queues

  name                       = "${local.prefix}${each.key}${each.value.fifo ? ".fifo" : ""}"
  fifo_queue                 = each.value.fifo
  max_message_size           = local.message_bytes
  message_retention_seconds  = local.message_retention
  visibility_timeout_seconds = local.visibility_timeouts[each.key]
  sqs_managed_sse_enabled    = true
  tags                       = local.tags

  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.dead_letters[each.key].arn
    maxReceiveCount     = local.deliveries[each.key]
  })
}

# A function knows these by the ending of their names, and moves what they hold into quarantine.
resource "aws_sqs_queue" "dead_letters" {
  for_each = local.dead_letter_queues

  name                       = "${local.prefix}${each.key}_dead${each.value.fifo ? ".fifo" : ""}"
  fifo_queue                 = each.value.fifo
  max_message_size           = local.message_bytes
  message_retention_seconds  = local.message_retention
  visibility_timeout_seconds = 6 * local.services[each.value.service].timeout
  sqs_managed_sse_enabled    = true
  tags                       = local.tags
}

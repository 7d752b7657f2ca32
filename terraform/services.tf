# Reads the service descriptors. Every other file makes its resources from the maps here.

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}
data "aws_region" "current" {}

locals {
  account   = data.aws_caller_identity.current.account_id
  partition = data.aws_partition.current.partition
  region    = data.aws_region.current.region

  # A stack's name holds no underscore, so stacks cannot collide. shared/adapters/aws/src/names.rs follows the same rule.
  prefix = "farebox_${var.name}_"
  tags   = merge(var.tags, { "farebox:stack" = var.name })

  descriptor_folder = "${path.module}/../schemas/services"
  descriptors = [
    for file in fileset(local.descriptor_folder, "*.json") : jsondecode(file("${local.descriptor_folder}/${file}"))
  ]

  optional_services = [for descriptor in local.descriptors : descriptor.name if try(descriptor.optional, false)]
  switched_off      = setsubtract(local.optional_services, var.optional_services)

  # Each service that runs as a function, with the defaults filled in.
  services = {
    for descriptor in local.descriptors : descriptor.name => {
      summary  = descriptor.summary
      events   = distinct(descriptor.consumes[*].event)
      memory   = try(descriptor.function.memory, 128)
      timeout  = try(descriptor.function.timeout, 30)
      batch    = try(descriptor.function.batch, 10)
      schedule = try(descriptor.function.schedule, null)
      queues   = try(descriptor.owns.queues, [])
      tables = merge(
        try(descriptor.uses.tables, {}),
        { for table in try(descriptor.owns.tables, []) : table => "write" },
      )
      bus         = try(descriptor.uses.bus, false)
      outboxes    = try(descriptor.uses.outboxes, false)
      parameters  = try(descriptor.uses.parameters, [])
      permissions = try(descriptor.uses.permissions, [])
    } if try(descriptor.function, true) != false && !contains(local.switched_off, descriptor.name)
  }

  consumers = { for name, service in local.services : name => service if length(service.events) > 0 }
  scheduled = { for name, service in local.services : name => service if service.schedule != null }
  relay     = one([for name, service in local.services : name if service.outboxes])

  # A service that is switched off keeps its tables, and so its state.
  tables = {
    for table in flatten([
      for descriptor in local.descriptors : [
        for name in try(descriptor.owns.tables, []) : { name = name, outbox = length(descriptor.publishes) > 0 }
      ]
    ]) : table.name => table
  }
  outboxes = toset([for name, table in local.tables : name if table.outbox])

  # A consumer's events arrive in a queue of its own name.
  queues = {
    for queue in flatten([
      [for name in keys(local.consumers) : { name = name, service = name, fifo = false }],
      [for name, service in local.services : [for queue in service.queues : merge({ service = name, fifo = false }, queue)]],
    ]) : queue.name => queue
  }
  dead_letter_queues = merge(local.queues, { (local.relay) = { name = local.relay, service = local.relay, fifo = false } })
}

use std::sync::Arc;

use aws_config::SdkConfig;
use aws_sdk_dynamodb::config::ProvideCredentials;
use aws_sdk_dynamodb::operation::describe_table::DescribeTableError;
use farebox_platform::Fault;
use farebox_platform::clock::SystemClock;
use farebox_platform::outbox::Bus;
use farebox_platform::store::Store;

use crate::{DynamoStore, EventBridgeBus, StackName, sdk};

/// Terraform puts it on the settings table.
const BUILTIN_TARIFF_TAG: &str = "farebox:use-builtin-tariff";

/// One deployment of the Terraform module.
pub struct Stack {
    name: StackName,
    config: SdkConfig,
    dynamodb: aws_sdk_dynamodb::Client,
}

impl Stack {
    /// Reaches a stack with the usual AWS credentials and region, and makes sure that it exists.
    pub async fn connect(name: &str) -> Result<Self, Fault> {
        let stack = Self::assume(name).await?;
        stack.check_credentials().await?;
        stack.settings_table_arn().await?;
        Ok(stack)
    }

    /// Makes no call, for a function that knows its stack to exist.
    pub(crate) async fn assume(name: &str) -> Result<Self, Fault> {
        let name = name.parse()?;
        let config = sdk::config().await;
        if config.region().is_none_or(|region| region.as_ref().is_empty()) {
            return Err(Fault::new("no AWS region is set: set AWS_REGION, or a region in your AWS profile"));
        }
        Ok(Self { name, dynamodb: aws_sdk_dynamodb::Client::new(&config), config })
    }

    pub fn name(&self) -> &StackName {
        &self.name
    }

    /// For the clients of further AWS services.
    pub fn config(&self) -> &SdkConfig {
        &self.config
    }

    pub fn store(&self) -> Arc<dyn Store> {
        Arc::new(DynamoStore::new(self.dynamodb.clone(), self.name.clone(), Arc::new(SystemClock)))
    }

    pub fn bus(&self) -> Arc<dyn Bus> {
        Arc::new(EventBridgeBus::new(aws_sdk_eventbridge::Client::new(&self.config), &self.name))
    }

    /// Whether Terraform's `use_builtin_tariff` is set.
    pub async fn uses_builtin_tariff(&self) -> Result<bool, Fault> {
        let mut request = self.dynamodb.list_tags_of_resource().resource_arn(self.settings_table_arn().await?);
        loop {
            let page = request.clone().send().await.map_err(|error| sdk::fault("read the stack's tags", &error))?;
            if let Some(tag) = page.tags().iter().find(|tag| tag.key() == BUILTIN_TARIFF_TAG) {
                return Ok(tag.value() == "true");
            }
            let Some(token) = page.next_token else { return Ok(false) };
            request = request.next_token(token);
        }
    }

    async fn check_credentials(&self) -> Result<(), Fault> {
        let advice = "no usable AWS credentials: sign in with the AWS CLI, or set AWS_PROFILE, \
                      or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
        let provider = self.config.credentials_provider().ok_or_else(|| Fault::new(advice))?;
        let credentials = provider.provide_credentials().await;
        credentials.map(drop).map_err(|error| Fault::new(format!("{advice} ({})", sdk::causes(&error))))
    }

    async fn settings_table_arn(&self) -> Result<String, Fault> {
        let name = &self.name;
        let table = self.name.resource("settings");
        let region = self.config.region().map_or("", AsRef::as_ref);
        match self.dynamodb.describe_table().table_name(&table).send().await {
            Ok(answer) => Ok(answer.table.and_then(|table| table.table_arn).unwrap_or_default()),
            Err(error) if error.as_service_error().is_some_and(DescribeTableError::is_resource_not_found_exception) => {
                Err(Fault::new(format!(
                    "there is no stack \"{name}\" in {region} (it would have the table {table}): check the name, \
                     AWS_REGION and the account, or create it with `terraform apply`"
                )))
            }
            Err(error) => Err(sdk::fault(&format!("reach the stack \"{name}\" in {region}"), &error)),
        }
    }
}

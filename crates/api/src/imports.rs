//! What all imports share: a row that is at fault is refused, and the others go on.

use guildhall_model::{
    Error, ErrorCode, Result,
    limits::IMPORT_ROWS_MAX,
    names::check_count,
    proto::{ImportResponse, RejectedRow},
};

use crate::{
    Api,
    audit::{self, Action},
    auth::Admin,
    concurrently, games,
};

#[derive(Clone)]
pub struct Import {
    pub game: String,
    pub dry_run: bool,
    /// Its rows are there for someone's safety.
    pub protects: bool,
    field: &'static str,
}

impl Import {
    pub async fn begin(
        api: &Api,
        game: String,
        dry_run: bool,
        field: &'static str,
        rows: usize,
    ) -> Result<Self> {
        check_count(field, rows, IMPORT_ROWS_MAX)?;
        games::check_exists(api, &game).await.map(|()| Self {
            game,
            dry_run,
            protects: false,
            field,
        })
    }

    pub fn protecting(self) -> Self {
        Self { protects: true, ..self }
    }

    /// Each row's outcome. An error that is not the row's own fails the call, which is then repeated.
    pub async fn each<T>(
        rows: impl IntoIterator<Item = impl Future<Output = Result<T>>>,
    ) -> Result<Vec<Result<T>>> {
        async fn judge<T>(row: impl Future<Output = Result<T>>) -> Result<Result<T>> {
            use ErrorCode::{AlreadyExists, InvalidArgument, ResourceExhausted};
            match row.await {
                Err(error)
                    if !matches!(
                        error.code,
                        InvalidArgument | AlreadyExists | ResourceExhausted
                    ) =>
                {
                    Err(error)
                }
                outcome => Ok(outcome),
            }
        }
        concurrently(rows.into_iter().map(judge)).await
    }

    /// Takes, for each row, whether it changed anything.
    pub async fn finish(
        &self,
        api: &Api,
        admin: &Admin,
        rows: Vec<Result<bool>>,
    ) -> Result<ImportResponse> {
        let mut response = ImportResponse::default();
        for (outcome, index) in rows.into_iter().zip(0..) {
            match outcome {
                Ok(true) => response.imported += 1,
                Ok(false) => response.unchanged += 1,
                Err(Error { message, .. }) => response
                    .rejected
                    .push(RejectedRow { index, reason: message.unwrap_or_default() }),
            }
        }
        if response.imported > 0 && !self.dry_run {
            let detail = format!("{} {} in \"{}\"", response.imported, self.field, self.game);
            audit::record(api, "", &admin.did(Action::Imported, detail)).await?;
        }
        Ok(response)
    }
}

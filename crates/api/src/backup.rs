//! Taking a backup of the embedded store.

use guildhall_model::{Error, Result};
use guildhall_store::backup::{Header, Writer};

use crate::{
    Api,
    audit::{self, Action},
    auth::{Admin, secrets::ClusterSecret},
    operators::Role,
};

/// For [`Header::secret_check`].
pub fn secret_check(cluster_secret: &str) -> String {
    ClusterSecret::new(cluster_secret).derive(&["backup"])
}

/// It holds what a crash at this instant would leave, and wills mend that as they always do.
pub(crate) async fn take(api: &Api, admin: Admin) -> Result<Writer> {
    admin.check_role(Role::Admin)?;
    let frozen = api.store.freeze().ok_or_else(|| {
        Error::failed_precondition("a cluster is backed up with its database's own tools")
    })?;
    let header = Header::new(api.env.now(), secret_check(&api.settings.cluster_secret));
    // A full disk is when a backup is needed most.
    if let Err(error) = audit::record(api, "", &admin.did(Action::BackupTaken, "")).await {
        tracing::warn!(%error, address = %admin.address, "a backup is taken without an audit event");
    }
    Ok(Writer::new(&header, frozen))
}

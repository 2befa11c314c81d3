//! Every call, and the function that answers it. The type of a function's second parameter says
//! who may call it.

use std::sync::Arc;

use guildhall_model::{Result, proto::*};

use crate::{
    Api,
    accounts::calls::{
        bans, deletion, devices, export, game, linking, merge, profiles, recovery, sign_in, support,
    },
    auth::{Admin, Anyone, keys},
    friends, games, presence, topics,
    transport::Calls,
};

pub fn public(calls: Calls) -> Calls {
    calls
        .add(ACCOUNT_SERVICE_SIGN_IN_GUEST_SPEC, sign_in::guest)
        .add(ACCOUNT_SERVICE_SIGN_IN_EXTERNAL_SPEC, sign_in::external)
        .add(ACCOUNT_SERVICE_SEND_SIGN_IN_CODE_SPEC, sign_in::send_code)
        .add(ACCOUNT_SERVICE_SIGN_IN_EMAIL_SPEC, sign_in::email)
        .add(ACCOUNT_SERVICE_SIGN_IN_PROVIDER_SPEC, sign_in::provider)
        .add(ACCOUNT_SERVICE_REDEEM_TRANSFER_CODE_SPEC, recovery::redeem_transfer_code)
        .add(ACCOUNT_SERVICE_REDEEM_BACKUP_CODE_SPEC, recovery::redeem_backup_code)
        .add(ACCOUNT_SERVICE_REFRESH_SPEC, devices::refresh)
        .add(ACCOUNT_SERVICE_SIGN_OUT_SPEC, devices::sign_out)
        .add(ACCOUNT_SERVICE_GET_SPEC, profiles::get_account)
        .add(ACCOUNT_SERVICE_SEND_LINK_CODE_SPEC, linking::send_code)
        .add(ACCOUNT_SERVICE_LINK_WAY_IN_SPEC, linking::link)
        .add(ACCOUNT_SERVICE_UNLINK_WAY_IN_SPEC, linking::unlink)
        .add(ACCOUNT_SERVICE_CREATE_TRANSFER_CODE_SPEC, recovery::create_transfer_code)
        .add(ACCOUNT_SERVICE_CREATE_BACKUP_CODES_SPEC, recovery::create_backup_codes)
        .add(ACCOUNT_SERVICE_LIST_DEVICES_SPEC, devices::list)
        .add(ACCOUNT_SERVICE_SIGN_OUT_DEVICE_SPEC, devices::sign_out_device)
        .add(ACCOUNT_SERVICE_SIGN_OUT_OTHER_DEVICES_SPEC, devices::sign_out_others)
        .add(ACCOUNT_SERVICE_MERGE_SPEC, merge::merge)
        .add(ACCOUNT_SERVICE_EXPORT_SPEC, export::own)
        .add(ACCOUNT_SERVICE_DELETE_SPEC, deletion::own)
        .add(ACCOUNT_SERVICE_GET_DELETION_SPEC, deletion::get)
        .add(PROFILE_SERVICE_UPDATE_SPEC, profiles::update)
        .add(PROFILE_SERVICE_GET_CARDS_SPEC, profiles::get_cards)
        .add(PROFILE_SERVICE_FIND_SPEC, profiles::find)
        .add(GAME_SERVICE_LOOK_UP_PLAYER_SPEC, game::look_up)
        .add(GAME_SERVICE_CREATE_EXTERNAL_PROOF_SPEC, linking::create_external_proof)
        .add(GAME_SERVICE_SET_AGE_BAND_SPEC, game::set_age_band)
        .add(GAME_SERVICE_BAN_SPEC, bans::ban_by_game)
        .add(GAME_SERVICE_UNBAN_SPEC, bans::unban_by_game)
        .add(CLOCK_SERVICE_GET_TIME_SPEC, get_time)
        .add(FRIEND_SERVICE_REQUEST_SPEC, friends::request)
        .add(FRIEND_SERVICE_ACCEPT_SPEC, friends::accept)
        .add(FRIEND_SERVICE_REMOVE_SPEC, friends::remove)
        .add(FRIEND_SERVICE_BLOCK_SPEC, friends::block)
        .add(FRIEND_SERVICE_UNBLOCK_SPEC, friends::unblock)
        .add(FRIEND_SERVICE_LIST_SPEC, friends::list)
        .add(PRESENCE_SERVICE_SET_SPEC, presence::set)
        .add(TOPIC_SERVICE_PUBLISH_SPEC, topics::publish)
        .add(TOPIC_SERVICE_READ_SPEC, topics::read)
        .add(TOPIC_SERVICE_LINK_SPEC, topics::link)
        .add(TOPIC_SERVICE_UNLINK_SPEC, topics::unlink)
        .add(TOPIC_SERVICE_OPEN_SPEC, topics::open)
        .add(TOPIC_SERVICE_CLOSE_SPEC, topics::close)
}

pub fn admin(calls: Calls) -> Calls {
    calls
        .add(ADMIN_SERVICE_CREATE_GAME_SPEC, games::create)
        .add(ADMIN_SERVICE_CREATE_SERVER_KEY_SPEC, games::create_key)
        .add(ADMIN_SERVICE_LIST_SERVER_KEYS_SPEC, games::list_keys)
        .add(ADMIN_SERVICE_REVOKE_SERVER_KEY_SPEC, games::revoke_key)
        .add(ADMIN_SERVICE_ROTATE_SIGNING_KEY_SPEC, keys::rotate)
        .add(ADMIN_SERVICE_GET_PLAYER_SPEC, support::get_player)
        .add(ADMIN_SERVICE_RESTORE_PLAYER_SPEC, support::restore)
        .add(ADMIN_SERVICE_BAN_SPEC, bans::ban_by_admin)
        .add(ADMIN_SERVICE_UNBAN_SPEC, bans::unban_by_admin)
        .add(ADMIN_SERVICE_EXPORT_PLAYER_SPEC, export::by_admin)
        .add(ADMIN_SERVICE_DELETE_PLAYER_SPEC, deletion::by_admin)
        .add(ADMIN_SERVICE_LIST_AUDIT_EVENTS_SPEC, support::list_audit_events)
        .add(ADMIN_SERVICE_GET_CLUSTER_STATUS_SPEC, get_cluster_status)
        .add(ADMIN_SERVICE_IMPORT_FRIENDS_SPEC, friends::import)
}

async fn get_time(api: Arc<Api>, _: Anyone, _: GetTimeRequest) -> Result<GetTimeResponse> {
    Ok(GetTimeResponse { server_time: api.env.now() })
}

async fn get_cluster_status(
    api: Arc<Api>,
    _: Admin,
    _: GetClusterStatusRequest,
) -> Result<ClusterStatus> {
    api.node.status().await
}

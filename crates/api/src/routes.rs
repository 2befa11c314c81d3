//! Every call, and the function that answers it. The type of a function's second parameter says
//! who may call it.

use std::sync::Arc;

use guildhall_model::{Result, proto::*};

use crate::{
    Api,
    accounts::calls::{
        bans, deletion, devices, export, game, hand_off, import, linking, merge, profiles,
        recovery, sign_in, support,
    },
    accounts::departures,
    auth::{Admin, Anyone, GameServer, keys},
    chat::{direct, game_rooms, groups, history, messages},
    friends, game_settings, games,
    gate::Line,
    inbox,
    operators::{self, Role},
    presence,
    promotions::{campaigns, participation},
    reports, teams, topics,
    transport::Calls,
    webhooks,
};

pub fn public(calls: Calls) -> Calls {
    calls
        // Not those that wait for a mail server or a provider, which would hold their places.
        .in_line(Some(Line::Arrivals))
        .add(ACCOUNT_SERVICE_SIGN_IN_GUEST_SPEC, sign_in::guest)
        .add(ACCOUNT_SERVICE_SIGN_IN_EXTERNAL_SPEC, sign_in::external)
        .in_line(Some(Line::Refreshes))
        .add(ACCOUNT_SERVICE_REFRESH_SPEC, devices::refresh)
        .in_line(None)
        .add(ACCOUNT_SERVICE_SEND_SIGN_IN_CODE_SPEC, sign_in::send_code)
        .add(ACCOUNT_SERVICE_SIGN_IN_EMAIL_SPEC, sign_in::email)
        .add(ACCOUNT_SERVICE_SIGN_IN_PROVIDER_SPEC, sign_in::provider)
        .add(ACCOUNT_SERVICE_REDEEM_TRANSFER_CODE_SPEC, recovery::redeem_transfer_code)
        .add(ACCOUNT_SERVICE_REDEEM_BACKUP_CODE_SPEC, recovery::redeem_backup_code)
        .add(ACCOUNT_SERVICE_REDEEM_HAND_OFF_SPEC, hand_off::redeem)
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
        .add(PROFILE_SERVICE_UPDATE_SETTINGS_SPEC, profiles::update_settings)
        .add(GAME_SERVICE_LOOK_UP_PLAYER_SPEC, game::look_up)
        .add(GAME_SERVICE_CREATE_EXTERNAL_PROOF_SPEC, linking::create_external_proof)
        .add(GAME_SERVICE_SET_AGE_BAND_SPEC, game::set_age_band)
        .add(GAME_SERVICE_BAN_SPEC, bans::ban::<GameServer>)
        .add(GAME_SERVICE_UNBAN_SPEC, bans::unban::<GameServer>)
        .add(GAME_SERVICE_MUTE_SPEC, bans::mute::<GameServer>)
        .add(GAME_SERVICE_UNMUTE_SPEC, bans::unmute::<GameServer>)
        .add(GAME_SERVICE_RECORD_MATCH_SPEC, friends::recent::record_match)
        .add(CLOCK_SERVICE_GET_TIME_SPEC, get_time)
        .add(FRIEND_SERVICE_REQUEST_SPEC, friends::request)
        .add(FRIEND_SERVICE_ACCEPT_SPEC, friends::accept)
        .add(FRIEND_SERVICE_DECLINE_SPEC, friends::decline)
        .add(FRIEND_SERVICE_CANCEL_SPEC, friends::cancel)
        .add(FRIEND_SERVICE_REMOVE_SPEC, friends::remove)
        .add(FRIEND_SERVICE_BLOCK_SPEC, friends::block)
        .add(FRIEND_SERVICE_UNBLOCK_SPEC, friends::unblock)
        .add(FRIEND_SERVICE_LIST_SPEC, friends::list)
        .add(FRIEND_SERVICE_LIST_MUTUAL_SPEC, friends::list_mutual)
        .add(FRIEND_SERVICE_LIST_RECENT_SPEC, friends::recent::list)
        .add(PRESENCE_SERVICE_SET_SPEC, presence::set)
        .add(CHAT_SERVICE_OPEN_DIRECT_SPEC, direct::open)
        .add(CHAT_SERVICE_CREATE_GROUP_SPEC, groups::create)
        .add(CHAT_SERVICE_PUT_GAME_ROOM_SPEC, game_rooms::put)
        .add(CHAT_SERVICE_DELETE_GAME_ROOM_SPEC, game_rooms::delete)
        .add(CHAT_SERVICE_ADD_MEMBER_SPEC, game_rooms::add_member)
        .add(CHAT_SERVICE_INVITE_SPEC, groups::invite)
        .add(CHAT_SERVICE_RENAME_SPEC, groups::rename)
        .add(CHAT_SERVICE_JOIN_SPEC, groups::join)
        .add(CHAT_SERVICE_LEAVE_SPEC, groups::leave)
        .add(CHAT_SERVICE_KICK_SPEC, groups::kick)
        .add(CHAT_SERVICE_SET_ROLE_SPEC, groups::set_role)
        .add(CHAT_SERVICE_LIST_ROOMS_SPEC, history::list_rooms)
        .add(CHAT_SERVICE_LIST_MEMBERS_SPEC, groups::list_members)
        .add(CHAT_SERVICE_SEND_SPEC, messages::send)
        .add(CHAT_SERVICE_EDIT_SPEC, messages::edit)
        .add(CHAT_SERVICE_DELETE_SPEC, messages::delete)
        .add(CHAT_SERVICE_REACT_SPEC, messages::react)
        .add(CHAT_SERVICE_HISTORY_SPEC, history::history)
        .add(CHAT_SERVICE_SET_TYPING_SPEC, messages::set_typing)
        .add(CHAT_SERVICE_MARK_READ_SPEC, history::mark_read)
        .add(TEAM_SERVICE_CREATE_SPEC, teams::create)
        .add(TEAM_SERVICE_JOIN_SPEC, teams::join)
        .add(TEAM_SERVICE_ASK_TO_JOIN_SPEC, teams::ask)
        .add(TEAM_SERVICE_LEAVE_SPEC, teams::leave)
        .add(TEAM_SERVICE_GET_SPEC, teams::get)
        .add(TEAM_SERVICE_LIST_SPEC, teams::list)
        .add(TEAM_SERVICE_INVITE_SPEC, teams::invite)
        .add(TEAM_SERVICE_CREATE_CODE_SPEC, teams::create_code)
        .add(TEAM_SERVICE_ADMIT_SPEC, teams::admit)
        .add(TEAM_SERVICE_KICK_SPEC, teams::kick)
        .add(TEAM_SERVICE_SET_ROLE_SPEC, teams::set_role)
        .add(TEAM_SERVICE_UPDATE_SPEC, teams::update)
        .add(TEAM_SERVICE_SET_READY_SPEC, teams::set_ready)
        .add(TEAM_SERVICE_SET_VALUES_SPEC, teams::set_values)
        .add(TEAM_SERVICE_SIGN_ROSTER_SPEC, teams::sign_roster)
        .add(INBOX_SERVICE_LIST_SPEC, inbox::list)
        .add(INBOX_SERVICE_MARK_READ_SPEC, inbox::mark_read)
        .add(INBOX_SERVICE_DISMISS_SPEC, inbox::dismiss)
        .add(INBOX_SERVICE_NOTIFY_SPEC, inbox::notify)
        .add(PROMOTION_SERVICE_LIST_SPEC, participation::list)
        .add(PROMOTION_SERVICE_VIEW_SPEC, participation::view)
        .add(PROMOTION_SERVICE_DISMISS_SPEC, participation::dismiss)
        .add(PROMOTION_SERVICE_CLICK_SPEC, participation::click)
        .add(PROMOTION_SERVICE_LIST_REWARDS_SPEC, participation::list_rewards)
        .add(PROMOTION_SERVICE_CLAIM_SPEC, participation::claim)
        .add(SAFETY_SERVICE_REPORT_SPEC, reports::report)
        .add(TOPIC_SERVICE_PUBLISH_SPEC, topics::publish)
        .add(TOPIC_SERVICE_READ_SPEC, topics::read)
        .add(TOPIC_SERVICE_LINK_SPEC, topics::link)
        .add(TOPIC_SERVICE_UNLINK_SPEC, topics::unlink)
        .add(TOPIC_SERVICE_OPEN_SPEC, topics::open)
        .add(TOPIC_SERVICE_CLOSE_SPEC, topics::close)
}

pub fn admin(calls: Calls) -> Calls {
    calls
        .for_role(Role::Viewer)
        .add(ADMIN_SERVICE_SIGN_IN_SPEC, operators::sign_in)
        .add(ADMIN_SERVICE_SIGN_OUT_SPEC, operators::sign_out)
        .add(ADMIN_SERVICE_GET_CALLER_SPEC, operators::get_caller)
        .add(ADMIN_SERVICE_GET_CLUSTER_STATUS_SPEC, get_cluster_status)
        .add(ADMIN_SERVICE_LIST_GAMES_SPEC, games::list)
        .add(ADMIN_SERVICE_GET_GAME_SETTINGS_SPEC, game_settings::get)
        .add(ADMIN_SERVICE_LIST_SERVER_KEYS_SPEC, games::list_keys)
        .add(ADMIN_SERVICE_GET_PLAYER_SPEC, support::get_player)
        .add(ADMIN_SERVICE_GET_CARDS_SPEC, profiles::get_any_cards)
        .add(ADMIN_SERVICE_LIST_FRIENDS_SPEC, friends::list_for_admin)
        .add(ADMIN_SERVICE_LIST_REPORTS_SPEC, reports::list)
        .add(ADMIN_SERVICE_LIST_CAMPAIGNS_SPEC, campaigns::list)
        .add(ADMIN_SERVICE_LIST_AUDIT_EVENTS_SPEC, support::list_audit_events)
        .for_role(Role::Moderator)
        .add(ADMIN_SERVICE_GET_REPORT_SPEC, reports::get)
        .add(ADMIN_SERVICE_RESOLVE_REPORT_SPEC, reports::resolve)
        .add(ADMIN_SERVICE_BAN_SPEC, bans::ban::<Admin>)
        .add(ADMIN_SERVICE_UNBAN_SPEC, bans::unban::<Admin>)
        .add(ADMIN_SERVICE_MUTE_SPEC, bans::mute::<Admin>)
        .add(ADMIN_SERVICE_UNMUTE_SPEC, bans::unmute::<Admin>)
        .add(ADMIN_SERVICE_RESTORE_PLAYER_SPEC, support::restore)
        .add(ADMIN_SERVICE_EXPORT_PLAYER_SPEC, export::by_admin)
        .add(ADMIN_SERVICE_DELETE_PLAYER_SPEC, deletion::by_admin)
        .add(ADMIN_SERVICE_READ_TOPIC_SPEC, topics::read_for_admin)
        .for_role(Role::Admin)
        .add(ADMIN_SERVICE_CREATE_GAME_SPEC, games::create)
        .add(ADMIN_SERVICE_PUT_GAME_SETTINGS_SPEC, game_settings::put)
        .add(ADMIN_SERVICE_CREATE_SERVER_KEY_SPEC, games::create_key)
        .add(ADMIN_SERVICE_REVOKE_SERVER_KEY_SPEC, games::revoke_key)
        .add(ADMIN_SERVICE_ROTATE_SIGNING_KEY_SPEC, keys::rotate)
        .add(ADMIN_SERVICE_PUT_CAMPAIGN_SPEC, campaigns::put)
        .add(ADMIN_SERVICE_PUT_WEBHOOK_SPEC, webhooks::put)
        .add(ADMIN_SERVICE_GET_WEBHOOK_SPEC, webhooks::get)
        .add(ADMIN_SERVICE_IMPORT_PLAYERS_SPEC, import::players)
        .add(ADMIN_SERVICE_IMPORT_FRIENDS_SPEC, friends::import::friends)
        .add(ADMIN_SERVICE_IMPORT_BLOCKS_SPEC, friends::import::blocks)
        .add(ADMIN_SERVICE_IMPORT_BANS_SPEC, import::bans)
        .add(ADMIN_SERVICE_LIST_DELETED_PLAYERS_SPEC, departures::list_deleted)
        .add(ADMIN_SERVICE_LIST_OPERATORS_SPEC, operators::list)
        .add(ADMIN_SERVICE_PUT_OPERATOR_SPEC, operators::put)
        .add(ADMIN_SERVICE_DELETE_OPERATOR_SPEC, operators::delete)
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

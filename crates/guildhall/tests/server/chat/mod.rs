mod channels;
mod messages;
mod rooms;

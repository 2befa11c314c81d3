import WebSocket from "ws";

export default WebSocket;

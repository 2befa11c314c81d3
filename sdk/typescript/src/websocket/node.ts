import WebSocket from "ws";

/** Node uses the WebSocket class of the `ws` package. */
export default WebSocket;

//! SocketCAN, the socketcand client and the hub.
